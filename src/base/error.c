#include "base/error.h"

#include "base/c_locale.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[ERROR_SIZE];

void error_set(const char *format, ...) {
    char text[ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    locale_t hosts = uselocale(c_locale());
    int length = vsnprintf(text, sizeof text, format, arguments);
    uselocale(hosts);
    va_end(arguments);
    if (length >= 0)
        memcpy(message, text, strlen(text) + 1);
}

const char *error_message(void) { return message; }

void error_set_from_errno(const char *path) { error_set("%s: %m", path); }

ssk_status error_if_null(const char *function, const char *names, const void *const *pointers, size_t count) {
    for (size_t i = 0; i < count; i++, names += strspn(names, ", ")) {
        int length = (int)strcspn(names, ",");
        if (!pointers[i])
            return FAIL(SSK_INVALID, "%s: %.*s is NULL", function, length, names);
        names += length;
    }
    return SSK_OK;
}

ssk_status error_if_any_null(const char *function, const char *name, const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!texts || !texts[i])
            return FAIL(SSK_INVALID, "%s: %s[%zu] is NULL", function, name, i);
    return SSK_OK;
}

ssk_status error_if_uncleared(const char *function, const char *name, const uint64_t *reserved,
                              size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof *reserved; i++)
        if (reserved[i])
            return FAIL(SSK_INVALID, "%s: %s was not cleared, or sets a field that only a later release has",
                        function, name);
    return SSK_OK;
}

void error_keep(error_slot *slot, ssk_status status) {
    ssk_status none = SSK_OK;
    if (status != SSK_OK && atomic_compare_exchange_strong(&slot->status, &none, status))
        memcpy(slot->message, message, sizeof message);
}

ssk_status error_raise(const error_slot *slot) {
    return slot->status == SSK_OK ? SSK_OK : FAIL(slot->status, "%s", slot->message);
}
