#include "index/towers.h"

#include "base/memory.h"
#include "index/optional.h"

static ssk_status add_towers(ssk_index *index, const space *words, const siglip_source *model) {
    towers made = {.earlier = index->towers,
                   .text_turn = PTHREAD_MUTEX_INITIALIZER,
                   .picture_turn = PTHREAD_MUTEX_INITIALIZER};
    TRY(siglip_inspect(model, &made.facts));
    if (strcmp(made.facts.checksum, words->checksum) != 0 || made.facts.width != words->set.width)
        return SSK_DAMAGED;
    TRY(look_tables_load(&made.facts, &made.tables));
    towers *kept = NEW(towers, 1);
    if (!kept) {
        look_tables_free(made.tables);
        return SSK_NO_MEMORY;
    }
    *(index->towers = kept) = made;
    return SSK_OK;
}

static ssk_status open_tower(ssk_index *index, const siglip_source *model, tower_choice needed, towers *own) {
    ssk_options options = index->options;
    options.precision = query_precision(&options);
    if (needed == TOWER_TEXTS && !own->texts)
        return siglip_open_texts(model, &options, &own->texts);
    if (needed == TOWER_PICTURES && !own->pictures)
        return siglip_open_pictures(model, &options, NN_ONE_TEAM, &own->pictures);
    return SSK_OK;
}

ssk_status towers_of(ssk_index *index, tower_choice needed, towers **found) {
    const space *words = optional_find(&index->file, OPTIONAL_WORDS);
    stored_source model;
    towers *own = index->towers;
    while (own && strcmp(own->facts.checksum, words->checksum) != 0)
        own = own->earlier;
    *found = own;
    if (own && (needed == TOWER_NONE || (needed == TOWER_TEXTS ? own->texts : own->pictures)))
        return SSK_OK;
    TRY(optional_source(&index->file, OPTIONAL_WORDS, &model));
    if (!own) {
        TRY(space_model_status(&index->file, add_towers(index, words, &model.source)));
        *found = own = index->towers;
    }
    return space_model_status(&index->file, open_tower(index, &model.source, needed, own));
}

void towers_release(ssk_index *index) {
    for (towers *unused; (unused = index->towers); free(unused)) {
        index->towers = unused->earlier;
        siglip_close(unused->texts);
        siglip_close(unused->pictures);
        look_tables_free(unused->tables);
    }
}
