#include "index/viewers.h"

#include "base/memory.h"
#include "base/options.h"
#include "looks/looks.h"
#include "photos/photos.h"

struct viewer {
    int place;
    ssk_options options;
    ssk_buffer file; /* of the model, for other ranks */

    /* Each lane makes its describer when it first needs one. */
    siglip_tower *pictures;
    look_tables *tables;
    look_describer *looks[MAX_THREADS];
    neural_model *studio;
    photo_describer *photos[MAX_THREADS];
};

typedef struct {
    content_hash hash;
    entry_item whole;
    size_t path_count;
} task_head;

/* ---- Results ---- */

static void put_vectors(packet *result, const float *vectors, size_t count, int width) {
    packet_put_status(result, SSK_OK);
    PACKET_PUT(result, count);
    for (uint32_t view = 0; view < count; view++)
        packet_put(result, &(vector_place){.view = view}, sizeof(vector_place));
    packet_put(result, vectors, count * (size_t)width * sizeof *vectors);
}

ssk_status viewing_result(packet *result, int width, entry_vectors *made) {
    TRY(packet_take_status(result));
    made->count = PACKET_TAKE(result, size_t);
    made->places = packet_take(result, made->count * sizeof *made->places);
    made->vectors = packet_take(result, made->count * (size_t)width * sizeof *made->vectors);
    return SSK_OK;
}

/* ---- The two spaces ---- */

static ssk_status read_whole(const siglip_source *model, ssk_buffer *file) {
    *file = (ssk_buffer){.bytes = memory_aligned(model->size), .size = model->size};
    return file->bytes ? model->read(model->user, 0, model->size, file->bytes) : SSK_NO_MEMORY;
}

static ssk_status open_looks(viewer *self, const siglip_source *model) {
    TRY(siglip_open_pictures(model, &self->options, NN_LANE_A_THREAD, &self->pictures));
    return look_tables_load(siglip_facts_of(self->pictures), &self->tables);
}

static ssk_status describe_looks(viewer *self, int lane, const shape *whole, packet *result) {
    float views[LOOK_VIEWS * LOOK_MOST_WIDTH];
    if (!self->looks[lane])
        TRY(look_describer_create(self->tables, self->pictures, lane, &self->looks[lane]));
    TRY(looks_of_shape(self->looks[lane], whole, views));
    put_vectors(result, views, LOOK_VIEWS, siglip_facts_of(self->pictures)->width);
    return SSK_OK;
}

static ssk_status open_photos(viewer *self, const siglip_source *model) {
    ssk_buffer file;
    ssk_status status = read_whole(model, &file);
    if (status == SSK_OK)
        return model_parse(file, &self->studio);
    free(file.bytes);
    return status;
}

/* A shape that shows no surface gets a vector of zeros, so that it counts as described. */
static ssk_status describe_photos(viewer *self, int lane, const shape *whole, packet *result) {
    shape_aspects aspects = {0};
    if (!self->photos[lane])
        TRY(photo_describer_create(self->studio, self->options.precision, &self->photos[lane]));
    TRY(photos_of_shape(self->photos[lane], whole, &aspects));
    put_vectors(result, *aspects.vectors, (size_t)MAX(aspects.count, 1), PHOTO_WIDTH);
    return SSK_OK;
}

const viewer_kind LOOKS_VIEWER = {.activity = "describing for words",
                                  .version = LOOKS_VERSION,
                                  .open = open_looks,
                                  .describe = describe_looks};
const viewer_kind PHOTOS_VIEWER = {.activity = "describing for photos",
                                   .version = PHOTOS_VERSION,
                                   .adapts = true,
                                   .open = open_photos,
                                   .describe = describe_photos};

/* ---- Tasks ---- */

packet viewing_task(content_hash hash, const entry_item *whole, size_t path_count) {
    packet task = {0};
    task_head head = {.hash = hash, .whole = *whole, .path_count = path_count};
    PACKET_PUT(&task, head);
    return task;
}

/* A file is verified after it was read too, since its vectors will be passed on to any of that content. */
ssk_status viewing_read(packet *task, const ssk_options *options, const char **path, shape *whole) {
    task_head head = PACKET_TAKE(task, task_head);
    *whole = (shape){0};
    for (size_t i = 0; i < head.path_count; i++) {
        ssk_entry indexed = {.path = (char *)(*path = packet_take_text(task)),
                             .hash = {head.hash.low, head.hash.high}};
        error_slot outcome = {0};
        shape_free(whole);
        error_keep(&outcome, entry_read_item(&indexed, &head.whole, options, whole));
        ssk_status status = entry_verify(&indexed, options);
        if (status == SSK_NO_MEMORY || status == SSK_CANCELLED)
            return status;
        if (status == SSK_OK)
            return error_raise(&outcome);
    }
    *path = NULL;
    return SSK_IO;
}

static ssk_status work(void *context, task_lane *lane, packet *task, packet *result) {
    viewer *self = context;
    const char *path;
    shape whole;
    ssk_status status = viewing_read(task, &self->options, &path, &whole);
    if (!path)
        put_vectors(result, &(float){0}, 0, 0);
    else if (status != SSK_OK ||
             (status = error_about(path, OPTIONAL_SPACES[self->place].viewer->describe(
                                             self, lane_number(lane), &whole, result))) != SSK_OK)
        packet_put_status(result, status);
    shape_free(&whole);
    return SSK_OK;
}

/* ---- A viewer, here and on other ranks ---- */

ssk_status viewer_open(int place, const siglip_source *model, bool is_shared, const ssk_options *options,
                       viewer **opened) {
    viewer *self = *opened = NEW(viewer, 1);
    if (!self)
        return SSK_NO_MEMORY;
    self->place = place;
    self->options = *options;
    if (is_shared)
        TRY(read_whole(model, &self->file));
    return OPTIONAL_SPACES[place].viewer->open(self, model);
}

void viewer_close(viewer *unused) {
    if (!unused)
        return;
    for (int lane = 0; lane < unused->options.threads; lane++) {
        look_describer_free(unused->looks[lane]);
        photo_describer_free(unused->photos[lane]);
    }
    look_tables_free(unused->tables);
    siglip_close(unused->pictures);
    model_release(unused->studio);
    free(unused->file.bytes);
    free(unused);
}

static void pack_setup(const void *context, packet *setup) {
    const viewer *self = context;
    PACKET_PUT(setup, self->place);
    PACKET_PUT(setup, self->options.precision);
    PACKET_PUT(setup, self->file.size);
    packet_put(setup, self->file.bytes, self->file.size);
}

static ssk_status open_copy(packet *setup, const ssk_options *own, void **context, int *lanes) {
    int place = PACKET_TAKE(setup, int);
    ssk_options options = {
        .threads = *lanes, .memory = own->memory, .precision = PACKET_TAKE(setup, ssk_precision)};
    ssk_buffer file = {.size = PACKET_TAKE(setup, size_t)};
    file.bytes = packet_take(setup, file.size);
    siglip_source model = siglip_source_of(&file);
    viewer *opened;
    ssk_status status = viewer_open(place, &model, false, &options, &opened);
    *context = opened;
    return status;
}

static void close_copy(void *context) { viewer_close(context); }

const task_kind VIEWING = {.pack_setup = pack_setup, .open = open_copy, .close = close_copy, .work = work};
