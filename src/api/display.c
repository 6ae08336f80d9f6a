#include "api/display.h"

#include "base/memory.h"
#include "geometry/moments.h"
#include "items/items.h"
#include "sample/sample.h"
#include "source/fetch.h"

#include <string.h>

#define USUAL_AZIMUTH (-35)
#define USUAL_ELEVATION 25
#define FLATNESS 0.35 /* a flat shape's thickness over its width, as standard deviations */
#define OBLIQUENESS 0.8

/* A flat shape is seen mostly from its broad side, so that its holes show. */
static void aim(display *shown) {
    vector3 around = vector3_heading(USUAL_AZIMUTH), tilt = vector3_heading(USUAL_ELEVATION);
    vector3 toward = {tilt.x * around.x, tilt.x * around.y, tilt.y};
    principal_frame frame = principal_frame_of(shown->layers, (vector3){0});
    if (frame_covariance(&frame, 2, 2) < FLATNESS * FLATNESS * frame_covariance(&frame, 1, 1))
        toward = vector3_unit(vector3_step(vector3_scale(toward, OBLIQUENESS), frame.axes[2],
                                           copysign(1, vector3_dot(frame.axes[2], toward))));
    shown->azimuth = (float)round(atan2(toward.y, toward.x) * 180 / M_PI);
    shown->elevation = (float)round(atan2(toward.z, hypot(toward.x, toward.y)) * 180 / M_PI);
}

ssk_status display_join(const display *shown, shape *joined) {
    const shape *layers = shown->layers;
    *joined = (shape){0};
    TRY(RESERVE(joined->vertices, joined->vertex_capacity, layers[0].vertex_count + layers[1].vertex_count));
    TRY(RESERVE(joined->triangles, joined->triangle_capacity,
                layers[0].triangle_count + layers[1].triangle_count));
    for (const shape *layer = layers; layer < layers + 2; layer++) {
        for (size_t t = 0; t < layer->triangle_count; t++, joined->triangle_count++)
            for (int c = 0; c < 3; c++)
                joined->triangles[joined->triangle_count][c] =
                    layer->triangles[t][c] + (uint32_t)joined->vertex_count;
        for (size_t v = 0; v < layer->vertex_count; v++)
            memcpy(joined->vertices[joined->vertex_count++], layer->vertices[v], sizeof *layer->vertices);
    }
    return SSK_OK;
}

static double diagonal_of(const shape *source) {
    float low[3], high[3];
    shape_bounds(source, low, high);
    return vector3_length(vector3_sub(vector3_load(high), vector3_load(low)));
}

static ssk_status normalise_together(display *shown, ssk_up up) {
    shape joined;
    ssk_status status = display_join(shown, &joined);
    if (status == SSK_OK) {
        shape_normalise(&joined, up);
        for (size_t layer = 0, first = 0; layer < 2; first += shown->layers[layer++].vertex_count)
            memcpy(shown->layers[layer].vertices, joined.vertices + first,
                   shown->layers[layer].vertex_count * sizeof *joined.vertices);
    }
    shape_free(&joined);
    return status;
}

ssk_status display_arrange(display *shown, ssk_up up) {
    double before = diagonal_of(shown->layers);
    if (shown->layers[1].vertex_count)
        TRY(normalise_together(shown, up));
    else
        shape_normalise(shown->layers, up);
    shown->radius = before / diagonal_of(shown->layers);
    aim(shown);
    return SSK_OK;
}

static ssk_status take_part(shape *whole, size_t number, shape *part, unsigned *removed) {
    item_list items;
    TRY(items_find(whole, &items));
    *removed = items.removed;
    bool exists = number <= items.part_count;
    if (exists) {
        *part = items.parts[number - 1].mesh;
        items.parts[number - 1].mesh = (shape){0};
    }
    items_free(&items);
    return exists ? SSK_OK : FAIL(SSK_INVALID, "it has no part %zu", number);
}

static ssk_status read_layers(const ssk_subject *subject, size_t memory, shape layers[2]) {
    unsigned removed;
    TRY(shape_read_within(subject->path, memory, layers));
    TRY(error_about(subject->path, subject->part ? take_part(layers, subject->part, layers + 1, &removed)
                                                 : items_clean(layers, &removed)));
    if (removed == ITEMS_SUPPORTS) { /* they are what tells this file from the bare thing */
        shape_free(layers);
        TRY(shape_read_within(subject->path, memory, layers));
    }
    for (size_t v = 0; v < layers[1].vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            layers[1].vertices[v][axis] += (float)(layers[1].origin[axis] - layers[0].origin[axis]);
    return SSK_OK;
}

ssk_status display_load(const ssk_subject *subject, const ssk_options *resolved, display *made) {
    *made = (display){0};
    ssk_status status = read_layers(subject, resolved->memory, made->layers);
    if (status == SSK_OK)
        status = display_arrange(made, shape_up(made->layers, resolved));
    if (status != SSK_OK)
        display_free(made);
    return status;
}

void display_free(display *unused) {
    shape_free(unused->layers);
    shape_free(unused->layers + 1);
}
