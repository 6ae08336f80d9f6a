#include "import/environment.h"

#include "base/c_locale.h"
#include "base/file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_TIMEOUT = 10, LONGEST_TIMEOUT = 24 * 60 * 60 };

/* An empty variable counts as unset. */
static const char *variable(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static bool is_on(const char *name) {
    const char *value = variable(name, "");
    return strcmp(value, "1") == 0 || c_strcasecmp(value, "on") == 0 || c_strcasecmp(value, "yes") == 0 ||
           c_strcasecmp(value, "true") == 0;
}

static path_text path_variable(const char *name, path_text otherwise) {
    const char *value = variable(name, otherwise.text), *home = variable("HOME", NULL);
    return home && strncmp(value, "~/", 2) == 0 ? path_inside(home, value + 2) : path_format("%s", value);
}

static ssk_status read_timeout(const char *name, long *seconds) {
    const char *text = variable(name, NULL);
    char *end = NULL;
    double value = text ? c_strtod(text, &end) : USUAL_TIMEOUT;
    if (text && (*end || !(value > 0)))
        return FAIL(SSK_INVALID, "%s is not a positive number of seconds", name);
    *seconds = (long)ceil(fmin(value, LONGEST_TIMEOUT));
    return SSK_OK;
}

/* The message never quotes the text, which is a secret. */
static ssk_status take_token(const char *origin, const char *text, char token[TOKEN_SIZE]) {
    static const char spaces[] = " \t\r\n";
    text = skip_byte_order_mark(text);
    text += strspn(text, spaces);
    size_t length = 0;
    while (text[length] > ' ' && text[length] <= '~')
        length++;
    if (length >= TOKEN_SIZE || text[length + strspn(text + length, spaces)])
        return FAIL(SSK_INVALID, "%s: a token is one word of ASCII", origin);
    snprintf(token, TOKEN_SIZE, "%.*s", (int)length, text);
    return SSK_OK;
}

static ssk_status read_token(const char *home, char token[TOKEN_SIZE]) {
    const char *given = variable("HF_TOKEN", variable("HUGGING_FACE_HUB_TOKEN", NULL));
    if (given)
        return take_token("HF_TOKEN", given, token);
    path_text path = path_variable("HF_TOKEN_PATH", path_inside(home, "token"));
    if (access(path.text, R_OK) != 0)
        return SSK_OK;
    ssk_buffer file;
    TRY(file_read(path.text, TOKEN_SIZE, &file));
    ssk_status status = take_token(path.text, file.bytes, token);
    free(file.bytes);
    return status;
}

ssk_status hub_environment_read(hub_environment *environment) {
    path_text caches = path_variable("XDG_CACHE_HOME", path_format("~/.cache"));
    path_text home = path_variable("HF_HOME", path_inside(caches.text, "huggingface"));
    path_text cache = path_variable("HUGGINGFACE_HUB_CACHE", path_inside(home.text, "hub"));
    *environment =
        (hub_environment){.endpoint = path_format("%s", variable("HF_ENDPOINT", "https://huggingface.co")),
                          .cache = path_variable("HF_HUB_CACHE", cache),
                          .offline = is_on("HF_HUB_OFFLINE") || is_on("TRANSFORMERS_OFFLINE")};
    if (strncmp(environment->cache.text, "~/", 2) == 0)
        return FAIL(SSK_INVALID, "the hub's cache has no place: set HOME or HF_HOME");
    if (environment->offline)
        return SSK_OK;
    char *endpoint = environment->endpoint.text;
    for (size_t length = strlen(endpoint); length && endpoint[length - 1] == '/';)
        endpoint[--length] = '\0';
    if (c_strncasecmp(endpoint, "https://", 8) != 0 && c_strncasecmp(endpoint, "http://", 7) != 0)
        return FAIL(SSK_INVALID, "HF_ENDPOINT must start with https:// or http://");
    TRY(read_timeout("HF_HUB_ETAG_TIMEOUT", &environment->describe_timeout));
    TRY(read_timeout("HF_HUB_DOWNLOAD_TIMEOUT", &environment->download_timeout));
    return is_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") ? SSK_OK : read_token(home.text, environment->token);
}
