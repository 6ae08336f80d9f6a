/* Network addresses: the one to listen at, and those that clients name. */
#ifndef SERVE_ADDRESS_H
#define SERVE_ADDRESS_H

#include "serve/common.h"

#include <netinet/in.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} address;

/* Reads "127.0.0.1:80", "[::1]:80" or "localhost:80". It looks no name up. */
bool address_parse(const char *text, bool needs_port, address *parsed);
bool address_is_loopback(const address *place);
unsigned address_port(const address *place);

/* Returns the socket, and fills in a port of 0; or -1 with errno set. */
int address_listen(address *place);

enum { URL_SIZE = INET6_ADDRSTRLEN + 24 };
void address_url(const address *place, char url[URL_SIZE]);

#endif
