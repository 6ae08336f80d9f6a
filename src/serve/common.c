#include "serve/common.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

ssk_status give_up(const server_settings *settings, ssk_status status, const char *format, ...) {
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    settings->failed(message);
    return status;
}

double seconds_now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

bool make_secret(char secret[SECRET_SIZE]) {
    uint64_t bits[2];
    if (getentropy(bits, sizeof bits) != 0)
        return false;
    snprintf(secret, SECRET_SIZE, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
    return true;
}

json_t *json_rounded(double value) {
    char text[32];
    snprintf(text, sizeof text, "%.7g", value);
    return json_real(strtod(text, NULL));
}

json_t *json_triple(const double values[3]) {
    return json_pack("[ooo]", json_rounded(values[0]), json_rounded(values[1]), json_rounded(values[2]));
}

static void keep_unless(bool failed, json_t **container) {
    if (failed) {
        json_decref(*container);
        *container = NULL;
    }
}

void append_json(json_t **list, json_t *value) { keep_unless(json_array_append_new(*list, value), list); }

void set_json(json_t **object, const char *key, json_t *value) {
    keep_unless(json_object_set_new(*object, key, value), object);
}

blob *blob_create(const char *type, const void *bytes, size_t size) {
    blob *made = malloc(sizeof *made + size);
    if (!made)
        return NULL;
    made->holders = 1;
    made->type = type;
    made->size = made->weight = size;
    made->on_free = NULL;
    if (bytes)
        memcpy(made->bytes, bytes, size);
    return made;
}

blob *blob_take(const char *type, ssk_buffer *buffer) {
    blob *made = blob_create(type, buffer->bytes, buffer->size);
    ssk_buffer_free(buffer);
    return made;
}

blob *blob_hold(blob *held) {
    if (held)
        held->holders++;
    return held;
}

void blob_release(blob *held) {
    if (!held || --held->holders)
        return;
    if (held->on_free)
        held->on_free(held);
    free(held);
}
