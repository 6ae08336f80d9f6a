/* SigLIP for an open index. Each tower is read from the index when a query first needs it, and lives as long
 * as the handle. */
#ifndef INDEX_TOWERS_H
#define INDEX_TOWERS_H

#include "index/handle.h"
#include "looks/looks.h"

struct towers {
    towers *earlier; /* of a model that the index has had */
    siglip_facts facts;
    look_tables *tables;
    siglip_tower *texts, *pictures;
    pthread_mutex_t text_turn, picture_turn; /* held while each runs, and never with the handle's lock */
};

typedef enum { TOWER_NONE, TOWER_TEXTS, TOWER_PICTURES } tower_choice;

/* Inside index_read(), for an index with words. `*found` has the tables, and the tower that is needed. */
ssk_status towers_of(ssk_index *index, tower_choice needed, towers **found);
void towers_release(ssk_index *index);

/* A query's vector is the same on every CPU, unless the caller has chosen a precision. */
static inline ssk_precision query_precision(const ssk_options *options) {
    return options->precision == SSK_PRECISION_AUTO ? SSK_F32 : options->precision;
}

#endif
