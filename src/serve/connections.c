#include "serve/connections.h"

#include "serve/limits.h"

#include <math.h>
#include <sys/socket.h>

/* libmicrohttpd notices, and closes the socket. */
static void drop(connections *open, connection *c) {
    shutdown(c->socket, SHUT_RDWR);
    c->dropped = true;
    open->live--;
}

static connection *longest_idle(connections *open, connection *newest) {
    connection *c, *longest = newest;
    TAILQ_FOREACH(c, &open->all, neighbours) {
        if (c->idle && !c->dropped && c->deadline < longest->deadline)
            longest = c;
    }
    return longest;
}

void connections_init(connections *open) {
    TAILQ_INIT(&open->all);
    open->live = 0;
}

connection *connections_add(connections *open, int socket) {
    connection *added = malloc(sizeof *added);
    if (!added) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    *added = (connection){.socket = socket};
    connection_idles(added);
    TAILQ_INSERT_TAIL(&open->all, added, neighbours);
    if (++open->live > MOST_CONNECTIONS)
        drop(open, longest_idle(open, added));
    return added;
}

void connections_remove(connections *open, connection *closed) {
    if (!closed)
        return;
    TAILQ_REMOVE(&open->all, closed, neighbours);
    open->live -= !closed->dropped;
    free(closed);
}

void connections_expire(connections *open) {
    double now = seconds_now();
    connection *c;
    TAILQ_FOREACH(c, &open->all, neighbours) {
        if (!c->dropped && c->deadline < now)
            drop(open, c);
    }
}

void connection_idles(connection *c) {
    connection_transfers(c, 0);
    c->idle = true;
}

void connection_transfers(connection *c, size_t bytes) {
    c->idle = false;
    c->deadline = seconds_now() + PATIENCE_SECONDS + (double)bytes / LEAST_BYTES_A_SECOND;
}

void connection_waits_for_us(connection *c) { c->deadline = INFINITY; }

void connection_received(connection *c, size_t bytes) {
    c->deadline = fmin(c->deadline + (double)bytes / LEAST_BYTES_A_SECOND, seconds_now() + PATIENCE_SECONDS);
}
