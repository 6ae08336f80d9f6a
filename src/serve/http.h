/* Speaks HTTP through libmicrohttpd, on the calling thread. */
#ifndef SERVE_HTTP_H
#define SERVE_HTTP_H

#include "serve/request.h"

/* Takes over the listening socket, says `url`, and serves until the server should stop. An alarm then
 * ends the process, unless the caller finishes soon and cancels it. */
ssk_status http_serve(server *s, int listener, const char *url, bool beyond_loopback);

#endif
