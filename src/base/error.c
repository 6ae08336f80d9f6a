#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[ERROR_SIZE];

void error_set(const char *format, ...) {
    char text[ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (length >= 0)
        memcpy(message, text, strlen(text) + 1);
}

const char *error_message(void) { return message; }

void error_set_from_errno(const char *path) {
    char text[128];
    error_set("%s: %s", path, strerror_r(errno, text, sizeof text));
}

void error_keep(error_slot *slot, ssk_status status) {
    ssk_status none = SSK_OK;
    if (status != SSK_OK && atomic_compare_exchange_strong(&slot->status, &none, status))
        memcpy(slot->message, message, sizeof message);
}

ssk_status error_raise(const error_slot *slot) {
    return slot->status == SSK_OK ? SSK_OK : FAIL(slot->status, "%s", slot->message);
}
