/* The different contents among an index's entries, each with the entries that have it, so that each is
 * described once. All of this needs a transaction, and the paths settled. */
#ifndef INDEX_BACKLOG_H
#define INDEX_BACKLOG_H

#include "index/viewers.h"

typedef struct {
    content_hash hash;
    int32_t first_key;
    uint32_t first, count; /* of its keys */
} backlog_content;

/* Starts as zeros, and needs backlog_free() even after a failure. */
typedef struct {
    backlog_content *contents; /* in the order that they were indexed */
    int32_t *keys;
    size_t count, capacity, key_count, key_capacity;
} backlog;

/* Of the entries that `lacking` has not described, or with NULL of all. It leaves out ready-made views, and
 * contents of which no file is within reach. */
ssk_status backlog_list(database *db, const space *lacking, const ssk_options *options, backlog *listed);
void backlog_free(backlog *unused);

/* `task` needs packet_free() even after a failure. */
ssk_status backlog_task(database *db, const backlog *from, size_t number, packet *task);

#endif
