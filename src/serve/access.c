#include "serve/access.h"

#include "serve/address.h"
#include "serve/peer.h"
#include "serve/server.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* ---- The token ---- */

static bool take_token(const char *text, size_t size, char token[TOKEN_MOST + 1]) {
    const char *end = text + size, *mark = "\xef\xbb\xbf";
    if (strncmp(text, mark, strlen(mark)) == 0)
        text += strlen(mark);
    while (text < end && isspace((unsigned char)*text))
        text++;
    while (text < end && isspace((unsigned char)end[-1]))
        end--;
    if (end - text < TOKEN_LEAST || end - text > TOKEN_MOST)
        return false;
    while (text < end && isgraph((unsigned char)*text))
        *token++ = *text++;
    return text == end;
}

ssk_status access_load(access_rules *rules, const server_settings *settings) {
    const char *path = settings->token_file;
    if (!path)
        return SSK_OK;
    char text[4 * TOKEN_MOST] = "";
    FILE *file = fopen(path, "rbe");
    size_t size = file ? fread(text, 1, sizeof text - 1, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (cause)
        return give_up(settings, SSK_IO, "%s: %s", path, strerror(cause));
    if (size == sizeof text - 1 || !take_token(text, size, rules->token))
        return give_up(
            settings, SSK_DAMAGED,
            "%s: a token is one word of %d to %d ASCII characters; 'head -c 24 /dev/urandom | base64' "
            "makes one",
            path, TOKEN_LEAST, TOKEN_MOST);
    return make_secret(rules->session) ? SSK_OK
                                       : give_up(settings, SSK_IO, "no random numbers: %s", strerror(errno));
}

void access_name_cookie(access_rules *rules, unsigned port) {
    snprintf(rules->cookie_name, sizeof rules->cookie_name, "shapeseek-%u", port);
}

/* Its time depends on nothing of the secret, not even its length. */
static bool is_secret(const char *given, const char secret[TOKEN_MOST + 1]) {
    size_t length = given ? strlen(given) : 0;
    volatile unsigned difference = 0;
    for (size_t i = 0; i <= TOKEN_MOST; i++)
        difference |= (unsigned char)(secret[i] ^ (i < length ? given[i] : 0));
    return difference == 0;
}

static const char *after_prefix(const char *text, const char *prefix) {
    return text && strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool check_owner(request *r) {
    uid_t user;
    if (!peer_user(r->socket, &user))
        return refuse(r, MHD_HTTP_FORBIDDEN,
                      "this system does not say who is asking, so the server needs --token-file");
    return user == geteuid() ||
           refuse(r, MHD_HTTP_FORBIDDEN, "without a token, this server answers only the user who started it");
}

bool access_check_visitor(request *r) {
    const access_rules *rules = &r->server->access;
    if (!*rules->token)
        return check_owner(r);
    const char *bearer = after_prefix(request_header(r, MHD_HTTP_HEADER_AUTHORIZATION), "Bearer ");
    const char *cookie = MHD_lookup_connection_value(r->connection, MHD_COOKIE_KIND, rules->cookie_name);
    if (bearer ? is_secret(bearer, rules->token) : is_secret(cookie, rules->session))
        return true;
    return refuse(r, MHD_HTTP_UNAUTHORIZED,
                  bearer ? "the token is wrong"
                         : "this server needs its token, as 'Authorization: Bearer TOKEN'");
}

/* Without a Path, the cookie goes to the API's folder alone, wherever a proxy has put that. */
static void set_cookie(request *r, const char *value) {
    const access_rules *rules = &r->server->access;
    bool secure = after_prefix(request_header(r, "Origin"), "https://");
    if (*rules->token)
        snprintf(r->cookie, sizeof r->cookie, "%s=%.*s; HttpOnly; SameSite=Strict%s%s", rules->cookie_name,
                 SECRET_SIZE, value, secure ? "; Secure" : "", *value ? "" : "; Max-Age=0");
    reply_json(r, json_object());
}

void access_log_in(request *r) { set_cookie(r, r->server->access.session); }
void access_log_out(request *r) { set_cookie(r, ""); }

/* ---- Other sites ---- */

static bool is_word(const char *text, const char *word) { return text && strcasecmp(text, word) == 0; }

static bool is_own_origin(const char *origin, const char *host) {
    return is_word(after_prefix(origin, "http://"), host) || is_word(after_prefix(origin, "https://"), host);
}

/* A link on another site may open the page, and no more. */
static bool is_from_other_site(const request *r) {
    const char *site = request_header(r, "Sec-Fetch-Site");
    bool opens_page = strcmp(r->path, "/") == 0 && is_word(request_header(r, "Sec-Fetch-Dest"), "document");
    return site && !is_word(site, "same-origin") && !is_word(site, "none") && !opens_page;
}

/* A site can point its own name at this machine. It then has neither the token nor the cookie, so with a
 * token any name will do. */
bool access_check_site(request *r) {
    const char *host = request_header(r, MHD_HTTP_HEADER_HOST), *origin = request_header(r, "Origin");
    address named;
    if (!host)
        return refuse(r, MHD_HTTP_BAD_REQUEST, "the Host header is missing");
    if (!*r->server->access.token && !(address_parse(host, false, &named) && address_is_loopback(&named)))
        return refuse(r, MHD_HTTP_FORBIDDEN,
                      "without a token, this server answers only to localhost and loopback addresses");
    if (origin && !is_own_origin(origin, host))
        return refuse(r, MHD_HTTP_FORBIDDEN,
                      "the Origin header does not match Host; a proxy must pass Host on");
    return !is_from_other_site(r) || refuse(r, MHD_HTTP_FORBIDDEN, "other sites may not use this server");
}
