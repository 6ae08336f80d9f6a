/* Failures: a status for the caller, and one line of text for each thread. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "shapeseek/base.h"

enum { ERROR_SIZE = 4608 }; /* a longest path and a sentence */

/* The arguments may include the current message. */
void error_set(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *error_message(void);

#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))

/* Sets "PATH: " and the text for errno. */
void error_set_from_errno(const char *path);
#define FAIL_ERRNO(path) (error_set_from_errno(path), SSK_IO)

/* Puts "SUBJECT: " before the message of a failure, and passes the status on. */
static inline ssk_status error_about(const char *subject, ssk_status status) {
    if (status != SSK_OK)
        error_set("%s: %s", subject, error_message());
    return status;
}

#define TRY(call)                                                                                            \
    do {                                                                                                     \
        ssk_status tried = (call);                                                                           \
        if (tried != SSK_OK)                                                                                 \
            return tried;                                                                                    \
    } while (0)

/* For the pointers that a public function requires: returns SSK_INVALID, naming the first that is NULL. */
#define NOT_NULL(...)                                                                                        \
    do {                                                                                                     \
        const void *const required[] = {__VA_ARGS__};                                                        \
        TRY(error_if_null(__func__, #__VA_ARGS__, required, sizeof required / sizeof *required));            \
    } while (0)

/* The same for a list of `count` texts, and for each of them. */
#define NONE_NULL(texts, count) TRY(error_if_any_null(__func__, #texts, texts, count))

/* For a structure that a public function is given, unless its pointer is NULL: returns SSK_INVALID if its
 * reserved words are not zeros. */
#define CLEARED(input)                                                                                       \
    TRY((input) ? error_if_uncleared(__func__, #input, (input)->reserved, sizeof(input)->reserved) : SSK_OK)

ssk_status error_if_uncleared(const char *function, const char *name, const uint64_t *reserved, size_t bytes);
ssk_status error_if_null(const char *function, const char *names, const void *const *pointers, size_t count);
ssk_status error_if_any_null(const char *function, const char *name, const char *const *texts, size_t count);

/* Carries the first failure of a parallel region to the thread that started it. */
typedef struct {
    _Atomic ssk_status status;
    char message[ERROR_SIZE];
} error_slot;

void error_keep(error_slot *slot, ssk_status status);
ssk_status error_raise(const error_slot *slot);

#endif
