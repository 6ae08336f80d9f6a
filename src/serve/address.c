#include "serve/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static bool parse_port(const char *text, in_port_t *port) {
    size_t digits = strspn(text, "0123456789");
    unsigned long number = strtoul(text, NULL, 10);
    *port = htons((uint16_t)number);
    return digits > 0 && !text[digits] && number <= UINT16_MAX;
}

bool address_parse(const char *text, bool needs_port, address *parsed) {
    char host[INET6_ADDRSTRLEN];
    bool is_v6 = *text == '[';
    size_t length = strcspn(text += is_v6, is_v6 ? "]" : ":");
    if (length >= sizeof host || (is_v6 && !text[length]))
        return false;
    snprintf(host, sizeof host, "%.*s", (int)length, text);
    const char *rest = text + length + is_v6;
    in_port_t port = 0;
    if ((*rest || needs_port) && !(*rest == ':' && parse_port(rest + 1, &port)))
        return false;
    if (is_v6) {
        parsed->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = port};
        return inet_pton(AF_INET6, host, &parsed->v6.sin6_addr) == 1;
    }
    parsed->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = port};
    return inet_pton(AF_INET, strcasecmp(host, "localhost") ? host : "127.0.0.1", &parsed->v4.sin_addr) == 1;
}

static bool is_v6(const address *place) { return place->any.sa_family == AF_INET6; }

bool address_is_loopback(const address *place) {
    return is_v6(place) ? IN6_IS_ADDR_LOOPBACK(&place->v6.sin6_addr)
                        : ntohl(place->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

unsigned address_port(const address *place) {
    return ntohs(is_v6(place) ? place->v6.sin6_port : place->v4.sin_port);
}

int address_listen(address *place) {
    socklen_t size = is_v6(place) ? sizeof place->v6 : sizeof place->v4;
    int listener = socket(place->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, &place->any, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, &place->any, &size) == 0)
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

void address_url(const address *place, char url[URL_SIZE]) {
    char host[INET6_ADDRSTRLEN] = "";
    const void *bits = is_v6(place) ? (const void *)&place->v6.sin6_addr : &place->v4.sin_addr;
    inet_ntop(place->any.sa_family, bits, host, sizeof host);
    snprintf(url, URL_SIZE, is_v6(place) ? "http://[%s]:%u/" : "http://%s:%u/", host, address_port(place));
}
