/* Values as bytes, for another thread or another rank of the same program. They are taken in the order that
 * they were put. */
#ifndef CLUSTER_PARCEL_H
#define CLUSTER_PARCEL_H

#include "base/error.h"

#include <stdbool.h>

/* Starts as zeros, and needs parcel_free(). */
typedef struct {
    char *bytes;
    size_t size, capacity, taken;
    bool is_short; /* of memory, at some put */
} parcel;

void parcel_free(parcel *unused);
/* The puts do not fail one by one. */
ssk_status parcel_status(const parcel *filled);

void parcel_put(parcel *to, const void *bytes, size_t size);
void parcel_put_text(parcel *to, const char *text);
void parcel_put_buffer(parcel *to, ssk_buffer buffer);
/* With a failure goes this thread's error message. */
void parcel_put_status(parcel *to, ssk_status status);
#define PARCEL_PUT(to, object) parcel_put(to, &(object), sizeof(object))

/* These point into the parcel, at a multiple of 8 bytes. */
void *parcel_take(parcel *from, size_t size);
const char *parcel_take_text(parcel *from);
#define PARCEL_TAKE(from, type) (*(type *)parcel_take(from, sizeof(type)))
/* A copy from memory_aligned(), or none if it is empty. */
ssk_status parcel_take_buffer(parcel *from, ssk_buffer *copy);
/* For a failure, sets this thread's error message. */
ssk_status parcel_take_status(parcel *from);

#endif
