/* Decides from a request's headers what will answer it. */
#ifndef SERVE_ROUTES_H
#define SERVE_ROUTES_H

#include "serve/request.h"

/* Either makes the reply, or sets the handler that runs once the body is in. A `body_size` of SIZE_MAX is
 * unknown. */
void routes_choose(request *r, const char *method, size_t body_size);

#endif
