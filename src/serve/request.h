/* One request and its reply. A request is in one thread's hands at a time. */
#ifndef SERVE_REQUEST_H
#define SERVE_REQUEST_H

#include "serve/common.h"

#include <microhttpd.h>

typedef struct server server;
typedef struct request request;
typedef void handler(request *r);

/* Where a handler runs. Each kind of work has its own threads, so that none waits behind another. */
typedef enum { LANE_INDEX, LANE_SEARCHES, LANE_PREVIEWS, LANE_UPLOADS, LANE_COUNT } lane_id;

enum { ETAG_SIZE = 96, LONGEST_NAME = 255 };

struct request {
    server *server;
    struct MHD_Connection *connection;
    int socket;
    const char *path;
    char id[SECRET_SIZE]; /* the part of the path that names an entry or an upload */
    struct upload *upload;

    handler *next; /* what is still to do; NULL once the reply is made */
    lane_id lane;
    double queued;
    TAILQ_ENTRY(request) queue;

    unsigned status;
    blob *body;
    char etag[ETAG_SIZE], cookie[128], allow[32]; /* headers of the reply, unless empty */
    char disposition[32 + 3 * LONGEST_NAME];
};

/* NULL when absent; an empty argument counts as absent. */
const char *request_header(const request *r, const char *name);
const char *request_argument(const request *r, const char *name);

/* Refuses an argument that is repeated or not among `known`, which has spaces between its names. */
bool request_check_arguments(request *r, const char *known);

/* These leave `value` alone when the argument is absent. False means that they have refused the request. */
bool request_number(request *r, const char *name, double low, double high, double *value);
bool request_count(request *r, const char *name, size_t low, size_t high, size_t *value);
bool request_numbers(request *r, const char *name, size_t count, double *values);
bool request_camera(request *r, double camera[4]);
/* Also turns each \xNN of a path that was shown back into its byte. Gives "" when absent. */
bool request_path(request *r, const char *name, char value[PATH_MAX]);
/* The same for the argument "folder", which must be absolute. */
bool request_folder(request *r, char value[PATH_MAX]);

/* Refuses if the client has hung up, as a page does on what it was waiting for when it moves on. */
bool request_is_wanted(request *r);

/* Sets the reply's validator, and replies 304 if the client has that version. */
bool request_is_unchanged(request *r, const char *format, ...) PRINTF_LIKE(2);

/* These two take over the body; NULL means that memory ran out. */
void reply_blob(request *r, blob *body);
void reply_json(request *r, json_t *value);
/* These return false, for a check to pass on. */
bool refuse(request *r, unsigned status, const char *format, ...) PRINTF_LIKE(3);
bool refuse_for_memory(request *r);
bool refuse_file(request *r, ssk_status status, const char *message); /* which could not be read */
/* Refuses with the library's message, unless `status` is SSK_OK. */
bool succeeded(request *r, ssk_status status);

enum MHD_Result reply_send(const request *r);

#endif
