/* Small things that every part of the server uses. */
#ifndef SERVE_COMMON_H
#define SERVE_COMMON_H

#include "serve/module.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(place) __attribute__((format(printf, place, (place) + 1)))

/* Reports why the server cannot run, and passes the status on. */
ssk_status give_up(const server_settings *settings, ssk_status status, const char *format, ...)
    PRINTF_LIKE(3);

double seconds_now(void);

/* 128 bits that nobody can guess, in hexadecimal. */
enum { SECRET_SIZE = 33 };
bool make_secret(char secret[SECRET_SIZE]);

/* With the digits that a float has. Replies keep all of a plain json_real(), as a pose needs. */
json_t *json_rounded(double value);
json_t *json_triple(const double values[3]);

/* Both take over `value`. When memory runs out, which a NULL value also means, the container becomes NULL. */
void append_json(json_t **list, json_t *value);
void set_json(json_t **object, const char *key, json_t *value);

#define BYTES_TYPE "application/octet-stream"

/* Bytes that replies and the cache share. They do not change once a second holder has them. */
typedef struct blob {
    _Atomic size_t holders;
    const char *type; /* of the media */
    size_t size;
    size_t weight; /* that counts against a limit: the size, unless it stands for more */
    void (*on_free)(struct blob *unused); /* or NULL */
    _Alignas(max_align_t) char bytes[];
} blob;

/* NULL `bytes` leaves them to be filled in. NULL when out of memory. */
blob *blob_create(const char *type, const void *bytes, size_t size);
/* Frees the buffer. */
blob *blob_take(const char *type, ssk_buffer *buffer);
/* Both take NULL. */
blob *blob_hold(blob *held);
void blob_release(blob *held);

#endif
