#include "api/display.h"

#include "base/memory.h"
#include "formats/image/image.h"
#include "geometry/moments.h"
#include "items/items.h"
#include "sample/sample.h"
#include "scan/depth.h"
#include "scan/scene.h"
#include "source/fetch.h"

#include <string.h>

#define USUAL_AZIMUTH (-35)
#define USUAL_ELEVATION 25
#define FLATNESS 0.45 /* a flat shape's thickness over its width, as standard deviations */
#define OBLIQUENESS 0.8
#define BESIDE_SCANNER 50 /* degrees, so that both the scan and the rest of its model show */
#define SURROUNDINGS 0.75 /* how much of a scene shows around its objects' middle, in their diagonals */

static void look_from(display *shown, vector3 toward) {
    shown->azimuth = (float)round(atan2(toward.y, toward.x) * 180 / M_PI);
    shown->elevation = (float)round(atan2(toward.z, hypot(toward.x, toward.y)) * 180 / M_PI);
}

/* A flat shape is seen mostly from its broad side, so that its holes show. */
static void aim(display *shown) {
    vector3 around = vector3_heading(USUAL_AZIMUTH), tilt = vector3_heading(USUAL_ELEVATION);
    vector3 toward = {tilt.x * around.x, tilt.x * around.y, tilt.y};
    principal_frame frame = principal_frame_of(shown->layers, (vector3){0});
    shown->is_thin = frame_covariance(&frame, 2, 2) < FLATNESS * FLATNESS * frame_covariance(&frame, 1, 1);
    if (shown->is_thin)
        toward = vector3_unit(vector3_step(vector3_scale(toward, OBLIQUENESS), frame.axes[2],
                                           copysign(1, vector3_dot(frame.axes[2], toward))));
    look_from(shown, toward);
}

ssk_status display_join(const display *shown, shape *joined) {
    const shape *layers = shown->layers;
    *joined = (shape){
        .vertices = memory_zeroed(layers[0].vertex_count + layers[1].vertex_count, sizeof *layers->vertices),
        .triangles = memory_zeroed(layers[0].triangle_count + layers[1].triangle_count + 1,
                                   sizeof *layers->triangles)};
    if (!joined->vertices || !joined->triangles)
        return SSK_NO_MEMORY;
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
        part->has_up = whole->has_up;
        part->up = whole->up;
        items.parts[number - 1].mesh = (shape){0};
    }
    items_free(&items);
    return exists ? SSK_OK : FAIL(SSK_INVALID, "it has no part %zu", number);
}

static ssk_status read_file(const ssk_subject *subject, size_t memory, shape layers[2]) {
    unsigned removed;
    TRY(shape_read_within(subject->path, memory, layers));
    TRY(error_about(subject->path, subject->part ? take_part(layers, subject->part, layers + 1, &removed)
                                                 : items_clean(layers, &removed)));
    if (removed != ITEMS_SUPPORTS)
        return SSK_OK;
    shape_free(layers); /* supports are what tells this file from the bare thing */
    return shape_read_within(subject->path, memory, layers);
}

/* ---- Scans ---- */

static bool has_camera(const ssk_subject *subject) { return subject->camera[0] != 0; }

bool subject_is_image(const ssk_subject *subject) {
    return (subject->scan || !has_camera(subject)) && image_is_recognised(subject->path);
}

static ssk_status read_scan(const ssk_subject *subject, const char *path, size_t memory, shape *scan) {
    if (!has_camera(subject))
        return shape_read_within(path, memory, scan);
    depth_image seen;
    TRY(depth_read(path, subject->camera, &seen));
    ssk_status status = error_about(path, depth_to_cloud(&seen, scan));
    free((void *)seen.millimetres);
    return status;
}

static void keep_surroundings(shape *cloud, const scan_scene *scene) {
    float corners[2 * MOST_OBJECTS][3], low[3], high[3];
    for (size_t i = 0; i < scene->count; i++)
        shape_bounds(&scene->objects[i].cloud, corners[2 * i], corners[2 * i + 1]);
    const shape box = {.vertices = corners, .vertex_count = 2 * scene->count};
    shape_bounds(&box, low, high);
    vector3 middle = vector3_scale(vector3_add(vector3_load(low), vector3_load(high)), 0.5);
    double reach = SURROUNDINGS * diagonal_of(&box);
    size_t kept = 0;
    for (size_t v = 0; v < cloud->vertex_count; v++)
        if (vector3_length(vector3_sub(vector3_load(cloud->vertices[v]), middle)) <= reach)
            memmove(cloud->vertices[kept++], cloud->vertices[v], sizeof *cloud->vertices);
    cloud->vertex_count = kept;
}

/* Also crops a cloud to its objects, which would be lost in a whole room. */
static ssk_status take_object(shape *scan, size_t place, shape *object) {
    scan_scene scene;
    ssk_status status = scene_split(scan, &scene);
    if (status == SSK_OK && place >= scene.count)
        status = FAIL(SSK_INVALID, "it has no object %zu", place);
    if (status == SSK_OK) {
        if (!scan->triangle_count)
            keep_surroundings(scan, &scene);
        *object = scene.objects[place].cloud;
        scene.objects[place].cloud = (shape){0};
    }
    scene_objects_free(&scene);
    return status;
}

/* A pose only turns, mirrors, scales and moves, so its inverse is its transpose over the scale's square. */
static ssk_status move_to_model(shape *scan, const double matrix[4][4], const shape *model) {
    vector3 columns[3];
    double shift[3];
    for (int i = 0; i < 3; i++) {
        columns[i] = (vector3){matrix[0][i], matrix[1][i], matrix[2][i]};
        shift[i] = scan->origin[i] - matrix[i][3];
        for (int j = 0; j < 3; j++)
            shift[i] -= matrix[i][j] * model->origin[j];
    }
    double square = vector3_dot(columns[0], columns[0]);
    for (size_t v = 0; v < scan->vertex_count; v++) {
        vector3 moved = vector3_add(vector3_load(scan->vertices[v]), (vector3){shift[0], shift[1], shift[2]});
        vector3_store(scan->vertices[v], vector3_scale(vector3_transform(columns, moved), 1 / square));
        if (!isfinite(vector3_length(vector3_load(scan->vertices[v]))))
            return FAIL(SSK_INVALID, "the pose cannot be undone");
    }
    memcpy(scan->origin, model->origin, sizeof scan->origin);
    return SSK_OK;
}

static ssk_status read_scan_on_model(const ssk_subject *subject, size_t memory, shape layers[2]) {
    TRY(read_file(subject, memory, layers));
    if (subject->part) { /* the rest of a plate would dwarf the scan */
        shape_free(layers);
        layers[0] = layers[1];
        layers[1] = (shape){0};
    }
    TRY(read_scan(subject, subject->scan, memory, layers + 1));
    if (subject->has_object) {
        shape scene = layers[1];
        layers[1] = (shape){0};
        ssk_status status = take_object(&scene, subject->object, layers + 1);
        shape_free(&scene);
        TRY(error_about(subject->scan, status));
    } else {
        TRY(items_clean(layers + 1, NULL));
    }
    return move_to_model(layers + 1, subject->pose, layers);
}

/* ---- Loading ---- */

static ssk_status read_layers(const ssk_subject *subject, size_t memory, shape layers[2]) {
    if (subject->scan)
        return read_scan_on_model(subject, memory, layers);
    if (!subject->has_object && !has_camera(subject))
        return read_file(subject, memory, layers);
    TRY(read_scan(subject, subject->path, memory, layers));
    return subject->has_object ? error_about(subject->path, take_object(layers, subject->object, layers + 1))
                               : SSK_OK;
}

/* From a camera's axes to those in which it stands upright on +X. */
static void stand_before_camera(shape *seen) {
    for (size_t v = 0; v < seen->vertex_count; v++) {
        vector3 point = vector3_load(seen->vertices[v]);
        vector3_store(seen->vertices[v], (vector3){-point.z, point.x, -point.y});
    }
}

static void face_scan(display *shown) {
    vector3 centres[2];
    for (int i = 0; i < 2; i++)
        centres[i] = principal_frame_of(shown->layers + i, (vector3){0}).centre;
    look_from(shown, vector3_sub(centres[1], centres[0]));
    shown->azimuth += BESIDE_SCANNER;
    shown->elevation = MAX(-BESIDE_SCANNER, MIN(shown->elevation, BESIDE_SCANNER));
}

static ssk_status load(const ssk_subject *subject, const ssk_options *resolved, display *made) {
    shape *layers = made->layers;
    TRY(read_layers(subject, resolved->memory, layers));
    for (size_t v = 0; v < layers[1].vertex_count; v++)
        for (int axis = 0; axis < 3; axis++)
            layers[1].vertices[v][axis] += (float)(layers[1].origin[axis] - layers[0].origin[axis]);
    bool is_depth = has_camera(subject) && !subject->scan;
    for (int i = 0; is_depth && i < 2; i++)
        stand_before_camera(layers + i);
    TRY(display_arrange(made, is_depth ? SSK_UP_Z : shape_up(layers, resolved)));
    if (is_depth)
        look_from(made, unit_axes[0]);
    else if (subject->scan && !made->is_thin)
        face_scan(made);
    return SSK_OK;
}

ssk_status display_load(const ssk_subject *subject, const ssk_options *resolved, display *made) {
    *made = (display){0};
    ssk_status status = load(subject, resolved, made);
    if (status != SSK_OK)
        display_free(made);
    return status;
}

void display_free(display *unused) {
    shape_free(unused->layers);
    shape_free(unused->layers + 1);
}
