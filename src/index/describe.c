#include "index/describe.h"

#include "base/memory.h"
#include "sides/sides.h"
#include "vectors/shortlist.h"

#include <omp.h>

/* What is taken from a file while it is in memory, beside the encoder's vectors. */
struct file_extras {
    item_outline *outlines; /* by an item's number */
    entry_vectors sides;
    item_surfels *surfels;
    size_t surfel_count, place_capacity, vector_capacity;
};

typedef struct {
    description *made;
    side_describer **describers; /* one a thread, made when it is first needed */
    error_slot failure;          /* of reading the index */
} describing;

/* ---- Sides ---- */

static ssk_status add_sides(side_describer *own, const shape *item, uint32_t number, file_extras *extras) {
    entry_vectors *all = &extras->sides;
    shape_sides sides;
    TRY(sides_of_shape(own, item, &sides));
    if (!sides.count)
        return SSK_OK;
    size_t total = all->count + (size_t)sides.count;
    TRY(RESERVE(all->places, extras->place_capacity, total));
    TRY(RESERVE(all->vectors, extras->vector_capacity, total * SIDE_WIDTH));
    memcpy(all->vectors + all->count * SIDE_WIDTH, sides.vectors,
           (size_t)sides.count * sizeof *sides.vectors);
    for (int i = 0; i < sides.count; i++)
        all->places[all->count++] = (vector_place){.item = number, .view = sides.numbers[i]};
    item_surfels *surfels = &extras->surfels[extras->surfel_count++];
    surfels->item = number;
    return surfels_make(item, &surfels->model);
}

static ssk_status take_sides(describing *d, const input_content *content, file_extras *extras) {
    const item_list *items = &content->items;
    side_describer **own = &d->describers[omp_get_thread_num()];
    scored_slot chosen[MOST_PARTS_WITH_SIDES];
    shortlist largest = {.items = chosen, .limit = MOST_PARTS_WITH_SIDES};
    for (size_t p = 0; p < items->part_count; p++)
        shortlist_offer(&largest,
                        (scored_slot){.score = (float)items->parts[p].share, .slot = (int32_t)p + 1});
    if (!*own)
        TRY(side_describer_create(d->made->sides, d->made->encoder->options.precision, own));
    if (!(extras->surfels = NEW(item_surfels, 1 + largest.count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i <= largest.count; i++) {
        uint32_t number = i ? (uint32_t)chosen[i - 1].slot : 0;
        TRY(add_sides(*own, content_item(content, number), number, extras));
    }
    return SSK_OK;
}

/* ---- The encoder's hooks ---- */

static ssk_status visit_file(void *user, size_t input, const input_content *content) {
    describing *d = user;
    file_extras *extras = &d->made->extras[input];
    if (!(extras->outlines = NEW(item_outline, 1 + content->items.part_count)))
        return SSK_NO_MEMORY;
    for (uint32_t number = 0; number <= content->items.part_count; number++)
        extras->outlines[number] = outline_of(content_item(content, number));
    return d->made->sides ? take_sides(d, content, extras) : SSK_OK;
}

static bool recall_part(void *user, content_hash geometry, float *vector) {
    describing *d = user;
    bool is_known = false;
    error_keep(&d->failure, entry_recall_part(d->made->file, geometry, vector, &is_known));
    return is_known;
}

/* Only this run can commit, so a long transaction keeps nobody waiting. */
ssk_status description_make(description *made, encode_request request) {
    size_t threads = (size_t)made->encoder->options.threads;
    describing d = {.made = made, .describers = NEW(side_describer *, threads)};
    made->extras = NEW(file_extras, request.count);
    made->count = made->extras ? request.count : 0;
    request.with_sizes = request.with_parts = true;
    request.visit = visit_file;
    request.recall = recall_part;
    request.user = &d;
    ssk_status status = database_begin(&made->file->db, DATABASE_READ);
    if (status == SSK_OK)
        status =
            made->extras && d.describers ? encode(made->encoder, &request, &made->encoded) : SSK_NO_MEMORY;
    for (size_t t = 0; d.describers && t < threads; t++)
        side_describer_free(d.describers[t]);
    free(d.describers);
    return database_end(&made->file->db, d.failure.status == SSK_OK ? status : error_raise(&d.failure));
}

void description_free(description *unused) {
    for (size_t i = 0; i < unused->count; i++) {
        free(unused->extras[i].outlines);
        free(unused->extras[i].sides.places);
        free(unused->extras[i].sides.vectors);
        free(unused->extras[i].surfels);
    }
    free(unused->extras);
    encoding_free(&unused->encoded);
}

/* ---- Content ---- */

static void *copy_of(const void *bytes, size_t count, size_t size) {
    void *copy = memory_zeroed(count, size);
    return copy && bytes ? memcpy(copy, bytes, count * size) : copy;
}

/* Without `places`, the vectors are those of the items from `first_item` on. */
static ssk_status add_space(entry_content *content, entry_vectors from, size_t width, uint32_t first_item) {
    if (!from.count)
        return SSK_OK;
    entry_vectors *added = &content->spaces[content->space_count++];
    *added = from;
    added->places = copy_of(from.places, from.count, sizeof *from.places);
    added->vectors = copy_of(from.vectors, from.count, width * sizeof(float));
    for (uint32_t i = 0; added->places && !from.places && i < from.count; i++)
        added->places[i].item = first_item + i;
    return added->places && added->vectors ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status description_content(const description *made, size_t input, reading read_with,
                               entry_content *content) {
    const encoding *encoded = &made->encoded;
    const file_extras *extras = &made->extras[input];
    size_t first = encoded->outcomes[input].first_item, count = encoded->outcomes[input].item_count;
    float *vectors = encoded->vectors + first * encoded->width;
    *content =
        (entry_content){.size = encoded->items[first].size,
                        .items = NEW(entry_item, count),
                        .item_count = count,
                        .spaces = NEW(entry_vectors, 3),
                        .surfels = copy_of(extras->surfels, extras->surfel_count, sizeof(item_surfels)),
                        .surfel_count = extras->surfel_count};
    if (!content->items || !content->spaces || !content->surfels)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        content->items[i] =
            item_of(&encoded->items[first + i], extras->outlines ? extras->outlines[i] : (item_outline){0});
    TRY(add_space(
        content,
        (entry_vectors){.space = SHAPES_SPACE, .read_with = read_with, .count = 1, .vectors = vectors},
        encoded->width, 0));
    TRY(add_space(content,
                  (entry_vectors){.space = PARTS_SPACE,
                                  .read_with = read_with,
                                  .count = count - 1,
                                  .vectors = vectors + encoded->width},
                  encoded->width, 1));
    return add_space(content,
                     (entry_vectors){.space = SCANS_SPACE,
                                     .read_with = read_with,
                                     .count = extras->sides.count,
                                     .places = extras->sides.places,
                                     .vectors = extras->sides.vectors},
                     SIDE_WIDTH, 0);
}
