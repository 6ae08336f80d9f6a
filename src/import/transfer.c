#include "import/transfer.h"

#include "base/c_locale.h"

#include <curl/curl.h>
#include <nettle/base16.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <nettle/version.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_REDIRECTS = 10, HTTP_OK = 200 };

_Static_assert(sizeof((transfer_response *)0)->problem >= CURL_ERROR_SIZE, "libcurl writes there");

typedef struct {
    CURL *curl;
    const transfer_request *request;
    transfer_response *response;
    bool declined; /* the body of a redirect or an error, which is not waited for */
} session;

static size_t on_body(char *bytes, size_t one, size_t size, void *user) {
    (void)one;
    session *state = user;
    curl_easy_getinfo(state->curl, CURLINFO_RESPONSE_CODE, &state->response->status);
    state->declined = state->response->status != HTTP_OK;
    return !state->declined && state->request->receive(state->request->user, bytes, size) ? size : 0;
}

static int on_progress(void *user, curl_off_t total, curl_off_t done, curl_off_t to_send, curl_off_t sent) {
    (void)total, (void)done, (void)to_send, (void)sent;
    const session *state = user;
    return !state->request->proceed(state->request->user);
}

/* libcurl reads the proxy variables itself, but not these. */
static void trust_certificates(CURL *curl) {
    static const struct {
        const char *variable;
        CURLoption option;
    } places[] = {{"SSL_CERT_DIR", CURLOPT_CAPATH},
                  {"SSL_CERT_FILE", CURLOPT_CAINFO},
                  {"CURL_CA_BUNDLE", CURLOPT_CAINFO},
                  {"REQUESTS_CA_BUNDLE", CURLOPT_CAINFO}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *path = getenv(places[i].variable);
        if (path && *path)
            curl_easy_setopt(curl, places[i].option, path);
    }
}

static void set_up(session *state) {
    CURL *curl = state->curl;
    const transfer_request *request = state->request;
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, state->response->problem);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "shapeseek/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)!request->receive);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, request->timeout);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, request->receive ? 0 : request->timeout);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, request->timeout);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, state);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, state);
    trust_certificates(curl);
}

static const char *header(CURL *curl, const char *name) {
    struct curl_header *found;
    return curl_easy_header(curl, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : NULL;
}

static bool keep_header(CURL *curl, const char *name, char value[HEADER_SIZE]) {
    const char *found = header(curl, name);
    if (found)
        snprintf(value, HEADER_SIZE, "%s", found);
    return found != NULL;
}

/* Whether the answer describes the file. A redirect to storage does, by headers of its own. */
static bool keep_headers(CURL *curl, transfer_response *response) {
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response->status);
    keep_header(curl, "X-Repo-Commit", response->commit);
    keep_header(curl, "X-Error-Code", response->error_code);
    keep_header(curl, "Retry-After", response->retry_after);
    if (!keep_header(curl, "X-Linked-Size", response->size) && response->status == HTTP_OK)
        keep_header(curl, "Content-Length", response->size);
    return keep_header(curl, "X-Linked-Etag", response->etag) ||
           (response->status == HTTP_OK && keep_header(curl, "ETag", response->etag));
}

static bool same_part(CURLU *a, CURLU *b, CURLUPart part) {
    char *first = NULL, *second = NULL;
    bool same = curl_url_get(a, part, &first, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                curl_url_get(b, part, &second, CURLU_DEFAULT_PORT) == CURLUE_OK &&
                c_strcasecmp(first, second) == 0;
    curl_free(first);
    curl_free(second);
    return same;
}

static bool give_up(transfer_response *response, const char *problem) {
    snprintf(response->problem, sizeof response->problem, "%s", problem);
    return false;
}

/* Redirects are followed here, not by libcurl, to read each answer's headers and to say who gets the token.
 */
static bool follow(session *state, CURLU *first, CURLU *url, struct curl_slist *authorisation) {
    transfer_response *response = state->response;
    const char *protocols = c_strncasecmp(state->request->url, "https:", 6) == 0 ? "https" : "http,https";
    if (curl_url_set(first, CURLUPART_URL, state->request->url, 0) ||
        curl_url_set(url, CURLUPART_URL, state->request->url, 0) ||
        curl_easy_setopt(state->curl, CURLOPT_PROTOCOLS_STR, protocols))
        return give_up(response, "its address is malformed");
    for (int hop = 0; hop <= MAX_REDIRECTS; hop++) {
        if (!same_part(first, url, CURLUPART_SCHEME) || !same_part(first, url, CURLUPART_HOST) ||
            !same_part(first, url, CURLUPART_PORT))
            authorisation = NULL;
        curl_easy_setopt(state->curl, CURLOPT_HTTPHEADER, authorisation);
        curl_easy_setopt(state->curl, CURLOPT_CURLU, url);
        state->declined = false;
        CURLcode code = curl_easy_perform(state->curl);
        if (code == CURLE_UNSUPPORTED_PROTOCOL && hop)
            return give_up(response, "it redirects to a protocol that is not allowed");
        if (code != CURLE_OK && !state->declined)
            return !*response->problem && give_up(response, curl_easy_strerror(code));
        bool described = keep_headers(state->curl, response);
        const char *location = header(state->curl, "Location");
        if (response->status / 100 != 3 || !location)
            return true;
        if (described && !state->request->receive) {
            response->status = HTTP_OK;
            return true;
        }
        if (curl_url_set(url, CURLUPART_URL, location, 0))
            return give_up(response, "it redirects to a malformed address");
    }
    return give_up(response, "it redirects too many times");
}

static bool exchange(const transfer_request *request, transfer_response *response) {
    *response = (transfer_response){0};
    session state = {.curl = curl_easy_init(), .request = request, .response = response};
    CURLU *first = curl_url(), *url = curl_url();
    char *line = NULL;
    if (request->token && asprintf(&line, "Authorization: Bearer %s", request->token) < 0)
        line = NULL;
    struct curl_slist *authorisation = line ? curl_slist_append(NULL, line) : NULL;
    bool answered = state.curl && first && url && (authorisation || !request->token);
    if (answered)
        set_up(&state);
    answered = answered ? follow(&state, first, url, authorisation) : give_up(response, "out of memory");
    curl_easy_cleanup(state.curl);
    curl_slist_free_all(authorisation);
    curl_url_cleanup(first);
    curl_url_cleanup(url);
    free(line);
    return answered;
}

/* Nettle 4 always writes a whole digest, and no longer takes its size. */
#if NETTLE_VERSION_MAJOR >= 4
#define INTO(digest) (digest)
#else
#define INTO(digest) sizeof(digest), (digest)
#endif

static void sha256(const void *bytes, size_t size, char digits[SHA256_DIGITS + 1]) {
    struct sha256_ctx hash;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, size, bytes);
    sha256_digest(&hash, INTO(digest));
    base16_encode_update(digits, sizeof digest, digest);
    digits[SHA256_DIGITS] = '\0';
}

static void git_sha1(const void *bytes, size_t size, char digits[SHA1_DIGITS + 1]) {
    struct sha1_ctx hash;
    uint8_t digest[SHA1_DIGEST_SIZE];
    char start[32];
    sha1_init(&hash);
    sha1_update(&hash, (size_t)sprintf(start, "blob %zu", size) + 1, (const uint8_t *)start);
    sha1_update(&hash, size, bytes);
    sha1_digest(&hash, INTO(digest));
    base16_encode_update(digits, sizeof digest, digest);
    digits[SHA1_DIGITS] = '\0';
}

__attribute__((visibility("default"))) const transfer_module ssk_module = {exchange, sha256, git_sha1};
