#include "index/describe.h"

#include "base/memory.h"
#include "encode/encode.h"
#include "encode/lanes.h"
#include "sides/sides.h"
#include "vectors/shortlist.h"

#include <unistd.h>

/* So many of the named paths tell whether a rank sees the collection. */
enum { CHECKED_PLACES = 16 };

struct file_describer {
    ssk_model *encoder;
    neural_model *sides;
    ssk_options options;
    const path_list *places; /* NULL on the other ranks, which own their models */
    encoder_lanes lanes;
    pthread_mutex_t lock;
    side_describer *idle[MAX_THREADS]; /* no more are made than work at once */
    int idle_count;
};

typedef struct {
    bool is_hashing;
    int up;
    file_print print;
} file_task;

/* What is taken from a file while it is in memory, beside the encoder's vectors. */
typedef struct {
    file_describer *describer;
    task_lane *lane;
    item_outline *outlines; /* by an item's number */
    entry_vectors sides;
    item_surfels *surfels;
    size_t surfel_count, place_capacity, vector_capacity;
} file_extras;

/* How much follows it in a result. */
typedef struct {
    size_t items, width, sides, surfels;
    reading read_with;
    float size;
    bool too_many_parts;
} description_head;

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
    surfel_model model;
    TRY(surfels_make(item, &model));
    return surfels_pack(&model, &surfels->packed);
}

static ssk_status add_largest_sides(side_describer *own, const input_content *content, file_extras *extras) {
    const item_list *items = &content->items;
    scored_slot chosen[MOST_PARTS_WITH_SIDES];
    shortlist largest = {.items = chosen, .limit = MOST_PARTS_WITH_SIDES};
    for (size_t p = 0; p < items->part_count; p++)
        shortlist_offer(&largest,
                        (scored_slot){.score = (float)items->parts[p].share, .slot = (int32_t)p + 1});
    if (!(extras->surfels = NEW(item_surfels, 1 + largest.count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i <= largest.count; i++) {
        uint32_t number = i ? (uint32_t)chosen[i - 1].slot : 0;
        TRY(add_sides(own, content_item(content, number), number, extras));
    }
    return SSK_OK;
}

static ssk_status take_sides(const input_content *content, file_extras *extras) {
    file_describer *self = extras->describer;
    pthread_mutex_lock(&self->lock);
    side_describer *own = self->idle_count ? self->idle[--self->idle_count] : NULL;
    pthread_mutex_unlock(&self->lock);
    if (!own)
        TRY(side_describer_create(self->sides, self->options.precision, &own));
    ssk_status status = add_largest_sides(own, content, extras);
    pthread_mutex_lock(&self->lock);
    self->idle[self->idle_count++] = own;
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* ---- Parts ---- */

static ssk_status ask_for_parts(void *user, const encoded_item *parts, size_t count, float *vectors,
                                bool *is_known) {
    const file_extras *extras = user;
    size_t width = (size_t)model_width(extras->describer->encoder->model);
    packet asked = {0};
    PACKET_PUT(&asked, count);
    for (size_t i = 0; i < count; i++)
        PACKET_PUT(&asked, parts[i].geometry);
    ssk_status status = lane_ask(extras->lane, &asked);
    for (size_t i = 0; status == SSK_OK && i < count; i++)
        if ((is_known[i] = PACKET_TAKE(&asked, bool)))
            memcpy(vectors + i * width, packet_take(&asked, width * sizeof(float)), width * sizeof(float));
    packet_free(&asked);
    return status;
}

ssk_status parts_recall(index_file *file, packet *question, packet *reply) {
    size_t width = (size_t)file->spaces->set.width;
    float *vector = NEW(float, width);
    ssk_status status = vector ? SSK_OK : SSK_NO_MEMORY;
    for (size_t count = PACKET_TAKE(question, size_t); status == SSK_OK && count; count--) {
        bool is_known = false;
        status = entry_recall_part(file, PACKET_TAKE(question, content_hash), vector, &is_known);
        PACKET_PUT(reply, is_known);
        packet_put(reply, vector, is_known ? width * sizeof(float) : 0);
    }
    free(vector);
    return status;
}

ssk_status parts_unify(index_file *file, description *made) {
    const entry_content *content = &made->content;
    for (size_t i = 1; i < content->item_count; i++)
        TRY(entry_recall_part(file, content->items[i].geometry,
                              made->spaces->vectors + i * (size_t)file->spaces->set.width, &(bool){false}));
    return SSK_OK;
}

/* ---- Hashing ---- */

static packet task_of(const char *path, file_task task) {
    packet made = {0};
    PACKET_PUT(&made, task);
    packet_put_text(&made, path);
    return made;
}

packet hashing_task(const char *path) { return task_of(path, (file_task){.is_hashing = true}); }

int64_t date_of(const char *path) {
    char archive[PATH_MAX];
    struct stat facts;
    size_t length = path_archive_length(path);
    return path_facts(length ? path_print(archive, "%.*s", (int)length, path) : path, &facts) == SSK_OK
               ? facts.st_mtim.tv_sec
               : 0;
}

static void hash_file(const file_describer *self, const char *path, packet *result) {
    file_print print = {.modified = date_of(path)};
    ssk_status status = collection_take_stamp(path, &self->options, &print.stamp);
    packet_put_status(result, status == SSK_OK ? collection_hash(path, &self->options, &print.hash) : status);
    PACKET_PUT(result, print);
}

ssk_status hashing_result(packet *result, file_print *print) {
    TRY(packet_take_status(result));
    *print = PACKET_TAKE(result, file_print);
    return SSK_OK;
}

/* Where nodes have their own copies of a file, its identity differs among them. */
static bool has_changed(const file_describer *self, const char *path, file_print print) {
    content_stamp now;
    content_hash hash;
    if (collection_take_stamp(path, &self->options, &now) != SSK_OK || now.size != print.stamp.size ||
        now.time != print.stamp.time)
        return true;
    return now.identity != print.stamp.identity &&
           (collection_hash(path, &self->options, &hash) != SSK_OK || !hash_equal(hash, print.hash));
}

/* ---- Describing ---- */

packet describing_task(const char *path, int up, file_print print) {
    return task_of(path, (file_task){.up = up, .print = print});
}

static ssk_status visit_file(void *user, size_t input, const input_content *content) {
    (void)input;
    file_extras *extras = user;
    if (!(extras->outlines = NEW(item_outline, 1 + content->items.part_count)))
        return SSK_NO_MEMORY;
    for (uint32_t number = 0; number <= content->items.part_count; number++)
        extras->outlines[number] = outline_of(content_item(content, number));
    return extras->describer->sides ? take_sides(content, extras) : SSK_OK;
}

static void put_description(packet *result, const encoding *encoded, const file_extras *extras,
                            reading read_with) {
    description_head head = {.items = encoded->item_count,
                             .width = encoded->width,
                             .sides = extras->sides.count,
                             .surfels = extras->surfel_count,
                             .read_with = read_with,
                             .size = encoded->items->size,
                             .too_many_parts = encoded->items->too_many_parts};
    PACKET_PUT(result, head);
    for (size_t i = 0; i < head.items; i++) {
        entry_item item =
            item_of(&encoded->items[i], extras->outlines ? extras->outlines[i] : (item_outline){0});
        PACKET_PUT(result, item);
    }
    for (uint32_t i = 0; i < head.items; i++)
        packet_put(result, &(vector_place){.item = i}, sizeof(vector_place));
    packet_put(result, encoded->vectors, head.items * head.width * sizeof(float));
    packet_put(result, extras->sides.places, head.sides * sizeof(vector_place));
    packet_put(result, extras->sides.vectors, head.sides * SIDE_WIDTH * sizeof(float));
    packet_put(result, extras->surfels, head.surfels * sizeof(item_surfels));
}

_Static_assert(sizeof(entry_item) % 8 == 0 && sizeof(vector_place) % 8 == 0, "put singly, taken as arrays");

static void add_space(description *made, entry_vectors added) {
    if (added.count)
        made->spaces[made->content.space_count++] = added;
}

ssk_status describing_result(packet *result, description *made) {
    entry_content *content = &made->content;
    *made = (description){.has_changed = PACKET_TAKE(result, bool), .content.spaces = made->spaces};
    TRY(packet_take_status(result));
    description_head head = PACKET_TAKE(result, description_head);
    made->too_many_parts = head.too_many_parts;
    content->size = head.size;
    content->items = packet_take(result, (content->item_count = head.items) * sizeof(entry_item));
    vector_place *places = packet_take(result, head.items * sizeof *places);
    float *vectors = packet_take(result, head.items * head.width * sizeof *vectors);
    add_space(made, (entry_vectors){SHAPES_SPACE, head.read_with, 1, places, vectors});
    add_space(made,
              (entry_vectors){PARTS_SPACE, head.read_with, head.items - 1, places + 1, vectors + head.width});
    places = packet_take(result, head.sides * sizeof *places);
    vectors = packet_take(result, head.sides * SIDE_WIDTH * sizeof *vectors);
    add_space(made, (entry_vectors){SCANS_SPACE, head.read_with, head.sides, places, vectors});
    content->surfels = packet_take(result, (content->surfel_count = head.surfels) * sizeof(item_surfels));
    return SSK_OK;
}

static ssk_status describe_file(file_describer *self, task_lane *lane, const char *path, file_task task,
                                packet *result) {
    file_extras extras = {.describer = self, .lane = lane};
    ssk_options read_as = self->options;
    read_as.up = entry_axis(task.up);
    read_as.up_is_set = task.up != UP_OF_FILE;
    encoding encoded;
    ssk_status status = encode(self->encoder,
                               &(encode_request){.inputs = &(encode_input){.path = path, .is_indexed = true},
                                                 .count = 1,
                                                 .reading = &read_as,
                                                 .with_sizes = true,
                                                 .with_parts = true,
                                                 .recall = ask_for_parts,
                                                 .visit = visit_file,
                                                 .user = &extras,
                                                 .lanes = &self->lanes},
                               &encoded);
    if (status == SSK_OK) {
        packet_put(result, &(bool){has_changed(self, path, task.print)}, sizeof(bool));
        packet_put_status(result, FAIL(encoded.outcomes->status, "%s", encode_cause(encoded.outcomes)));
        if (encoded.outcomes->status == SSK_OK)
            put_description(result, &encoded, &extras, reading_now(path));
    }
    encoding_free(&encoded);
    free(extras.outlines);
    free(extras.sides.places);
    free(extras.sides.vectors);
    free(extras.surfels);
    return status;
}

static ssk_status work(void *context, task_lane *lane, packet *sent, packet *result) {
    file_task task = PACKET_TAKE(sent, file_task);
    const char *path = packet_take_text(sent);
    if (!task.is_hashing)
        return describe_file(context, lane, path, task, result);
    hash_file(context, path, result);
    return SSK_OK;
}

/* ---- The describer, here and on other ranks ---- */

ssk_status file_describer_create(ssk_model *encoder, neural_model *sides, const ssk_options *options,
                                 const path_list *places, file_describer **created) {
    if (!(*created = NEW(file_describer, 1)))
        return SSK_NO_MEMORY;
    **created = (file_describer){.encoder = encoder,
                                 .sides = sides,
                                 .options = *options,
                                 .places = places,
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    encoder_lanes_open(&(*created)->lanes, encoder);
    return SSK_OK;
}

void file_describer_free(file_describer *unused) {
    if (!unused)
        return;
    encoder_lanes_close(&unused->lanes);
    while (unused->idle_count)
        side_describer_free(unused->idle[--unused->idle_count]);
    if (!unused->places) {
        encoder_free(unused->encoder);
        model_release(unused->sides);
    }
    free(unused);
}

static void pack_setup(const void *context, packet *setup) {
    const file_describer *self = context;
    const path_list *places = self->places;
    for (size_t i = 0; i < MIN(places->count, CHECKED_PLACES); i++)
        if (access(places->paths[i], F_OK) == 0)
            packet_put_text(setup, places->paths[i]);
    packet_put_text(setup, "");
    PACKET_PUT(setup, self->options);
    packet_put_buffer(setup, self->encoder->model->file);
    packet_put_buffer(setup, self->sides ? self->sides->file : (ssk_buffer){0});
}

static ssk_status take_model(packet *setup, neural_model **model) {
    ssk_buffer file;
    TRY(packet_take_buffer(setup, &file));
    return file.size ? model_parse(file, model) : SSK_OK;
}

static ssk_status open_copy(packet *setup, const ssk_options *own, void **context, int *lanes) {
    for (const char *place; *(place = packet_take_text(setup));)
        if (access(place, F_OK) != 0)
            return FAIL(SSK_IO, "%s: %m; every rank must see the files at the same paths", place);
    ssk_options options = PACKET_TAKE(setup, ssk_options);
    options = (ssk_options){.threads = *lanes,
                            .memory = own->memory,
                            .precision = options.precision,
                            .keep_views = options.keep_views,
                            .keep_points = options.keep_points,
                            .views = options.views,
                            .turn = options.turn};
    neural_model *shapes = NULL, *sides = NULL;
    ssk_model *encoder = NULL;
    file_describer *made = NULL;
    ssk_status status = take_model(setup, &shapes);
    if (status == SSK_OK && (status = take_model(setup, &sides)) == SSK_OK &&
        (status = encoder_create(shapes, &options, &encoder)) == SSK_OK)
        status = file_describer_create(encoder, sides, &options, NULL, &made);
    model_release(shapes);
    if (!(*context = made)) {
        encoder_free(encoder);
        model_release(sides);
    }
    return status;
}

static void close_copy(void *context) { file_describer_free(context); }

const task_kind DESCRIBING = {.pack_setup = pack_setup, .open = open_copy, .close = close_copy, .work = work};
