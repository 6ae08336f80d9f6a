/* What the serve command and the server know of each other. The server is a module, so that no other command
 * loads libmicrohttpd. */
#ifndef SERVE_MODULE_H
#define SERVE_MODULE_H

#include "shapeseek.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    const char *index, *listen;
    const char *token_file; /* or NULL */
    ssk_options options;

    json_t *(*text)(const char *bytes); /* a JSON string of any bytes; called from any thread */
    /* These are called from the thread that runs the server. */
    void (*listening)(const char *url, bool beyond_loopback);
    bool (*should_stop)(void); /* asked after a signal, and every second */
    void (*failed)(const char *message);
} server_settings;

typedef struct {
    /* Serves until it should stop. It has reported a failure through `failed`. */
    ssk_status (*run)(const server_settings *settings);
} server_module;

#endif
