/* Who may ask: the Host, Origin, user and token checks, and a browser's login. */
#ifndef SERVE_ACCESS_H
#define SERVE_ACCESS_H

#include "serve/request.h"

enum { TOKEN_LEAST = 16, TOKEN_MOST = 256 };

typedef struct {
    /* Both are padded with zeros, and empty without a token. */
    char token[TOKEN_MOST + 1];
    char session[TOKEN_MOST + 1]; /* the cookie's value, so that a browser never stores the token */
    char cookie_name[32];
} access_rules;

ssk_status access_load(access_rules *rules, const server_settings *settings);
/* Cookies do not tell ports apart, so each server on a machine names its own. */
void access_name_cookie(access_rules *rules, unsigned port);

/* Each refuses the request and returns false, unless it passes. */
bool access_check_site(request *r);
bool access_check_visitor(request *r); /* who has the token or, where there is none, started the server */

handler access_log_in, access_log_out;

#endif
