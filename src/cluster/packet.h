/* Values as bytes, for another thread or another rank of the same program. They are taken in the order that
 * they were put. */
#ifndef CLUSTER_PACKET_H
#define CLUSTER_PACKET_H

#include "base/error.h"

#include <stdbool.h>

/* Starts as zeros, and needs packet_free(). */
typedef struct {
    char *bytes;
    size_t size, capacity, taken;
    bool is_short; /* of memory, at some put */
} packet;

void packet_free(packet *unused);
/* The puts do not fail one by one. */
ssk_status packet_status(const packet *filled);

void packet_put(packet *to, const void *bytes, size_t size);
void packet_put_text(packet *to, const char *text);
void packet_put_buffer(packet *to, ssk_buffer buffer);
/* With a failure goes this thread's error message. */
void packet_put_status(packet *to, ssk_status status);
#define PACKET_PUT(to, object) packet_put(to, &(object), sizeof(object))

/* These point into the packet, at a multiple of 8 bytes. */
void *packet_take(packet *from, size_t size);
const char *packet_take_text(packet *from);
#define PACKET_TAKE(from, type) (*(type *)packet_take(from, sizeof(type)))
/* A copy from memory_aligned(), or none if it is empty. */
ssk_status packet_take_buffer(packet *from, ssk_buffer *copy);
/* For a failure, sets this thread's error message. */
ssk_status packet_take_status(packet *from);

#endif
