#include "index/probe.h"

#include "base/memory.h"
#include "index/catalogue.h"
#include "items/subset.h"
#include "source/fetch.h"
#include "vectors/shortlist.h"

/* The whole, and then the parts whose numbers are the slots of `largest`. */
static ssk_status choose_items(probe *made, shortlist *largest) {
    shortlist_sort(largest);
    if (!(made->items = NEW(probe_item, 1 + largest->count)))
        return SSK_NO_MEMORY;
    made->count = 1 + largest->count;
    for (size_t i = 0; i < largest->count; i++)
        made->items[i + 1].facts.number = (uint32_t)largest->items[i].slot;
    return SSK_OK;
}

static ssk_status copy_meshes(probe *target, const input_content *content) {
    for (probe_item *item = target->items; item < target->items + target->count; item++) {
        if (item->facts.number > content->items.part_count)
            return FAIL(SSK_DAMAGED, "has other parts than when it was indexed");
        TRY(shape_copy(content_item(content, item->facts.number), &item->mesh));
    }
    return SSK_OK;
}

/* ---- Files and memory ---- */

/* The encoder chooses the same parts. */
static ssk_status visit_query(void *user, size_t input, const input_content *content) {
    (void)input;
    scored_slot chosen[MOST_QUERY_PARTS];
    shortlist largest = {.items = chosen, .limit = MOST_QUERY_PARTS};
    for (size_t p = 0; p < content->items.part_count; p++)
        shortlist_offer(&largest,
                        (scored_slot){.score = (float)content->items.parts[p].share, .slot = (int32_t)p + 1});
    TRY(choose_items(user, &largest));
    return copy_meshes(user, content);
}

ssk_status probe_of_input(ssk_model *encoder, encode_input input, probe *made) {
    const encoding *encoded = &made->encoded;
    made->model = encoder;
    TRY(encode(encoder,
               &(encode_request){.inputs = &input,
                                 .count = 1,
                                 .query = true,
                                 .with_sizes = true,
                                 .with_parts = true,
                                 .most_parts = MOST_QUERY_PARTS,
                                 .visit = visit_query,
                                 .user = made},
               &made->encoded));
    if (encoded->outcomes->status != SSK_OK)
        return input.path ? encode_failure(input.path, encoded->outcomes)
                          : FAIL(encoded->outcomes->status, "%s", encode_cause(encoded->outcomes));
    if (!made->items) /* an image */
        TRY(choose_items(made, &(shortlist){.items = &(scored_slot){0}}));
    for (probe_item *item = made->items; item < made->items + made->count; item++) {
        size_t i = 0;
        while (i + 1 < encoded->item_count && encoded->items[i].number != item->facts.number)
            i++;
        item->facts = item_of(&encoded->items[i],
                              item->mesh.vertex_count ? outline_of(&item->mesh) : (item_outline){0});
        item->vector = encoded_vector(encoded, i);
    }
    return SSK_OK;
}

ssk_status probe_of_descriptor(const ssk_model *maker, const float *descriptor, probe *made) {
    *made = (probe){.items = NEW(probe_item, 1), .model = maker, .is_descriptor = true};
    if (!made->items)
        return SSK_NO_MEMORY;
    made->items[made->count++].vector = descriptor;
    return SSK_OK;
}

/* ---- Entries ---- */

static const float *stored_vector(const entry_content *content, uint32_t number, size_t width) {
    for (const entry_vectors *of = content->spaces; of < content->spaces + content->space_count; of++)
        for (size_t i = 0; strcmp(of->space, number ? PARTS_SPACE : SHAPES_SPACE) == 0 && i < of->count; i++)
            if (of->places[i].item == number)
                return of->vectors + i * width;
    return NULL;
}

ssk_status probe_of_entry(ssk_index *index, uint64_t id, probe *made) {
    database *db = &index->file.db;
    TRY(entry_key_of_id(db, (int64_t)id, &made->key));
    if (made->key == NO_KEY)
        return FAIL(SSK_INVALID, "%s: has no such entry", db->path);
    TRY(catalogue_entry(index, made->key, &made->entry));
    entry_source source = {.key = made->key};
    ssk_status status = entry_load(&index->file, &source, &made->content);
    free(source.path);
    TRY(status);
    scored_slot chosen[MOST_QUERY_PARTS];
    shortlist largest = {.items = chosen, .limit = MOST_QUERY_PARTS};
    for (size_t i = 1; i < made->content.item_count; i++) {
        const entry_item *part = &made->content.items[i];
        shortlist_offer(&largest, (scored_slot){.score = part->share / (float)part->count,
                                                .slot = (int32_t)part->number});
    }
    TRY(choose_items(made, &largest));
    for (probe_item *item = made->items; item < made->items + made->count; item++) {
        TRY(entry_read_facts(db, made->key, item->facts.number, &item->facts));
        item->vector =
            stored_vector(&made->content, item->facts.number, (size_t)index->file.spaces->set.width);
        if (!item->vector)
            return FAIL(SSK_INVALID, "%s: that entry has yet to be described", db->path);
    }
    return SSK_OK;
}

ssk_status probe_read_meshes(probe *target, const ssk_options *options) {
    input_content content = {0};
    TRY(entry_verify(&target->entry, options));
    TRY(shape_read_indexed(target->entry.path, options->memory, &content.surface));
    ssk_status status = items_find(&content.surface, &content.items);
    if (status == SSK_OK)
        status = copy_meshes(target, &content);
    input_free(&content);
    return status;
}

void probe_free(probe *unused) {
    for (size_t i = 0; i < unused->count; i++)
        shape_free(&unused->items[i].mesh);
    free(unused->items);
    free(unused->entry.path);
    encoding_free(&unused->encoded);
    entry_content_free(&unused->content);
    *unused = (probe){0};
}
