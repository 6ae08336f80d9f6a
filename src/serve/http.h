/* Speaks HTTP through libmicrohttpd, on the calling thread. */
#ifndef SERVE_HTTP_H
#define SERVE_HTTP_H

#include "serve/request.h"

/* Takes over the listening socket, says `url`, and serves until the server should stop. */
ssk_status http_serve(server *s, int listener, const char *url, bool beyond_loopback);

#endif
