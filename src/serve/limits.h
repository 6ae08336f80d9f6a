/* What a client can make the server spend. docs/serve.md lists these. */
#ifndef SERVE_LIMITS_H
#define SERVE_LIMITS_H

enum {
    MOST_CONNECTIONS = 256,
    PATIENCE_SECONDS = 10, /* for a request's headers, and for a stalled transfer */
    LEAST_BYTES_A_SECOND = 16000,
    QUEUE_SECONDS = 30,
    STOPPING_SECONDS = 5,

    MOST_UPLOADS = 64,
    UPLOAD_BYTES = 256000000,
    ALL_UPLOADS_BYTES = 1000000000,

    ALL_DOWNLOADS_BYTES = 1000000000,

    MOST_RESULTS = 1000,
    PREVIEW_TRIANGLES = 150000,
    CACHE_BYTES = 32000000 /* for thumbnails, and for meshes */
};

#define LARGEST_LENGTH 1e30

#endif
