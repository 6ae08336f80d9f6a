/* Which user of this machine is at the other end of a connection. */
#ifndef SERVE_PEER_H
#define SERVE_PEER_H

#include <stdbool.h>
#include <sys/types.h>

/* False if the kernel does not say, or if no process here holds the other end any more. */
bool peer_user(int socket, uid_t *user);

#endif
