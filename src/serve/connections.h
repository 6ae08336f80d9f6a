/* Keeps slow and idle clients from holding the server. libmicrohttpd's own timeout starts again at every
 * byte, so these deadlines are ours. For the thread that runs the sockets. */
#ifndef SERVE_CONNECTIONS_H
#define SERVE_CONNECTIONS_H

#include "serve/common.h"

typedef struct connection {
    int socket;
    bool idle; /* no request's headers have arrived whole */
    bool dropped;
    double deadline;
    TAILQ_ENTRY(connection) neighbours;
} connection;

typedef struct {
    TAILQ_HEAD(, connection) all;
    size_t live;
} connections;

void connections_init(connections *open);
/* Past the limit, it drops the connection that has been idle longest, which is the new one if all others are
 * at work. NULL when out of memory. */
connection *connections_add(connections *open, int socket);
void connections_remove(connections *open, connection *closed);
void connections_expire(connections *open);

/* What the connection does from now on. */
void connection_idles(connection *c);
void connection_transfers(connection *c, size_t bytes); /* which are still to be sent */
void connection_waits_for_us(connection *c);
/* Each byte of a body buys some more time. */
void connection_received(connection *c, size_t bytes);

#endif
