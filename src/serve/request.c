#include "serve/request.h"

#include "serve/server.h"

#include <ctype.h>
#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>

/* ---- Reading ---- */

const char *request_header(const request *r, const char *name) {
    return MHD_lookup_connection_value(r->connection, MHD_HEADER_KIND, name);
}

const char *request_argument(const request *r, const char *name) {
    const char *value = MHD_lookup_connection_value(r->connection, MHD_GET_ARGUMENT_KIND, name);
    return value && *value ? value : NULL;
}

typedef struct {
    request *r;
    const char *known;
    uint64_t seen; /* a bit for each known name */
    bool passed;
} argument_check;

static enum MHD_Result check_argument(void *user, enum MHD_ValueKind kind, const char *name, size_t name_size,
                                      const char *value, size_t value_size) {
    (void)kind;
    argument_check *check = user;
    if (!name_size && !value_size) /* a stray ampersand */
        return MHD_YES;
    uint64_t bit = 1;
    const char *word = check->known;
    for (size_t length;
         *word && ((length = strcspn(word, " ")) != name_size || memcmp(word, name, length) != 0); bit <<= 1)
        word += length + (word[length] == ' ');
    if (!*word)
        check->passed =
            refuse(check->r, MHD_HTTP_BAD_REQUEST, "unknown argument '%s'; this address takes %s%s", name,
                   *check->known ? "these: " : "none", check->known);
    else if (check->seen & bit)
        check->passed = refuse(check->r, MHD_HTTP_BAD_REQUEST, "%s is given twice", name);
    else if (value && strlen(value) != value_size)
        check->passed = refuse(check->r, MHD_HTTP_BAD_REQUEST, "%s holds a zero byte", name);
    check->seen |= bit;
    return check->passed ? MHD_YES : MHD_NO;
}

bool request_check_arguments(request *r, const char *known) {
    argument_check check = {.r = r, .known = known, .passed = true};
    MHD_get_connection_values_n(r->connection, MHD_GET_ARGUMENT_KIND, check_argument, &check);
    return check.passed;
}

/* NaN unless all of the text is a number. */
static double number_in(const char *text) {
    char *end;
    double number = strtod(text, &end);
    return *end ? NAN : number;
}

bool request_number(request *r, const char *name, double low, double high, double *value) {
    const char *text = request_argument(r, name);
    if (!text || ((*value = number_in(text)) >= low && *value <= high))
        return true;
    return refuse(r, MHD_HTTP_BAD_REQUEST, "%s takes a number from %g to %g, not '%s'", name, low, high,
                  text);
}

bool request_count(request *r, const char *name, size_t low, size_t high, size_t *value) {
    const char *text = request_argument(r, name);
    double number = text ? number_in(text) : (double)*value;
    if (!(number >= (double)low && number <= (double)high && number == floor(number)))
        return refuse(r, MHD_HTTP_BAD_REQUEST, "%s takes a whole number from %zu to %zu, not '%s'", name, low,
                      high, text ? text : "");
    *value = (size_t)number;
    return true;
}

bool request_numbers(request *r, const char *name, size_t count, double *values) {
    const char *text = request_argument(r, name), *next = text;
    for (size_t i = 0; text && i < count; i++) {
        char *end;
        values[i] = strtod(next, &end);
        if (end == next || !isfinite(values[i]) || *end != (i + 1 < count ? ',' : '\0'))
            return refuse(r, MHD_HTTP_BAD_REQUEST, "%s takes %zu numbers with commas between, not '%s'", name,
                          count, text);
        next = end + 1;
    }
    return true;
}

bool request_camera(request *r, double camera[4]) {
    return request_numbers(r, "camera", 4, camera) &&
           (!request_argument(r, "camera") || (camera[0] > 0 && camera[1] > 0) ||
            refuse(r, MHD_HTTP_BAD_REQUEST, "camera takes fx,fy,cx,cy, of which the first two are above 0"));
}

static bool is_escaped_byte(const char *text) {
    return strncmp(text, "\\x", 2) == 0 && text[2] && strchr("89abcdef", text[2]) &&
           isxdigit((unsigned char)text[3]);
}

bool request_path(request *r, const char *name, char value[PATH_MAX]) {
    const char *text = request_argument(r, name);
    size_t length = 0;
    for (; text && *text; length++) {
        if (length == PATH_MAX - 1)
            return refuse(r, MHD_HTTP_BAD_REQUEST, "%s is longer than any path", name);
        bool escaped = is_escaped_byte(text);
        value[length] = escaped ? (char)strtol((char[]){text[2], text[3], '\0'}, NULL, 16) : *text;
        text += escaped ? 4 : 1;
    }
    value[length] = '\0';
    return true;
}

bool request_folder(request *r, char value[PATH_MAX]) {
    return request_path(r, "folder", value) &&
           (!*value || *value == '/' ||
            refuse(r, MHD_HTTP_BAD_REQUEST, "folder takes a whole path, which starts with a slash, not '%s'",
                   value));
}

bool request_is_wanted(request *r) {
    return poll(&(struct pollfd){.fd = r->socket, .events = POLLRDHUP}, 1, 0) <= 0 ||
           refuse(r, MHD_HTTP_BAD_REQUEST, "the client has closed the connection");
}

bool request_is_unchanged(request *r, const char *format, ...) {
    char version[ETAG_SIZE - 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(version, sizeof version, format, arguments);
    va_end(arguments);
    snprintf(r->etag, sizeof r->etag, "\"%s\"", version);
    const char *known = request_header(r, MHD_HTTP_HEADER_IF_NONE_MATCH);
    if (!known || !strstr(known, r->etag))
        return false;
    r->status = MHD_HTTP_NOT_MODIFIED;
    return true;
}

/* ---- Replying ---- */

void reply_blob(request *r, blob *body) {
    blob_release(r->body);
    r->body = body;
    r->status = body ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
    r->next = NULL;
    if (!body)
        *r->etag = '\0';
}

void reply_json(request *r, json_t *value) {
    char *text = value ? json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)) : NULL;
    blob *body = text ? blob_create("application/json", text, strlen(text) + 1) : NULL;
    if (body)
        body->bytes[body->size - 1] = '\n';
    reply_blob(r, body);
    free(text);
    json_decref(value);
}

bool refuse(request *r, unsigned status, const char *format, ...) {
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    reply_json(r, json_pack("{so}", "error", r->server->settings->text(message)));
    r->status = status;
    *r->etag = '\0';
    return false;
}

bool refuse_for_memory(request *r) {
    return refuse(r, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is out of memory");
}

bool refuse_file(request *r, ssk_status status, const char *message) {
    return refuse(r,
                  status == SSK_UNSUPPORTED ? MHD_HTTP_UNSUPPORTED_MEDIA_TYPE
                  : status == SSK_CANCELLED ? MHD_HTTP_SERVICE_UNAVAILABLE
                                            : MHD_HTTP_UNPROCESSABLE_CONTENT,
                  "%s", message);
}

bool succeeded(request *r, ssk_status status) {
    bool is_passing = status == SSK_NO_MEMORY || status == SSK_CANCELLED;
    return status == SSK_OK || refuse(r,
                                      status == SSK_INVALID ? MHD_HTTP_BAD_REQUEST
                                      : is_passing          ? MHD_HTTP_SERVICE_UNAVAILABLE
                                                            : MHD_HTTP_INTERNAL_SERVER_ERROR,
                                      "%s", ssk_last_error());
}

static void release_bytes(void *bytes) { blob_release((blob *)((char *)bytes - offsetof(blob, bytes))); }

static bool add_headers(const request *r, struct MHD_Response *response) {
    const char *const headers[][2] = {
        {"Content-Type", r->body ? r->body->type : ""},
        {"Cache-Control", *r->etag ? "private, no-cache" : "no-store"},
        {"Content-Disposition", r->disposition},
        {"ETag", r->etag},
        {"Set-Cookie", r->cookie},
        {"Allow", r->allow},
        {"WWW-Authenticate", r->status == MHD_HTTP_UNAUTHORIZED ? "Bearer" : ""},
        {"Retry-After", r->status == MHD_HTTP_SERVICE_UNAVAILABLE ? "2" : ""},
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
         "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "same-origin"},
        {"X-Content-Type-Options", "nosniff"}};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (*headers[i][1] && MHD_add_response_header(response, headers[i][0], headers[i][1]) != MHD_YES)
            return false;
    return true;
}

enum MHD_Result reply_send(const request *r) {
    struct MHD_Response *response =
        r->body
            ? MHD_create_response_from_buffer_with_free_callback(r->body->size, r->body->bytes, release_bytes)
            : MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    blob_hold(r->body);
    enum MHD_Result result =
        add_headers(r, response) ? MHD_queue_response(r->connection, r->status, response) : MHD_NO;
    MHD_destroy_response(response);
    return result;
}
