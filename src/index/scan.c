#include "index/scan.h"

#include "base/memory.h"
#include "index/candidates.h"
#include "index/scan_object.h"
#include "index/search.h"
#include "scan/scene.h"

#include <string.h>

/* One of so many points may span a room, which no single direction shows as its camera did. */
enum { LARGE_CLOUD = 30000 };
/* Below this fit, the best result is another thing. */
static const double least_fit = 0.45;

typedef struct {
    object_search search;
    const shape *cloud;
    const depth_image *depth;
    scan_scene scene;
    scan_target *whole;
    ssk_results *results;
} scan_query;

/* ---- Results ---- */

/* Moves an object's best matches to the results. */
static ssk_status take_matches(scan_query *q, ssk_results *found, size_t object) {
    const ssk_query *query = q->search.query;
    ssk_results *results = q->results;
    if (query->fold)
        TRY(results_fold(q->search.index, found));
    size_t count = MIN(found->count, q->search.count), capacity = results->count;
    TRY(RESERVE(results->matches, capacity, results->count + count));
    if (count && (!found->matches->has_pose || found->matches->fit >= least_fit))
        results->nothing_alike = 0;
    for (size_t i = 0; i < count; i++) {
        ssk_match *match = &results->matches[results->count++];
        *match = found->matches[i];
        found->matches[i] = (ssk_match){0};
        match->object = object;
        match->has_pose = match->has_pose && query->pose;
    }
    return SSK_OK;
}

static ssk_object measure_object(const shape *cloud) {
    float low[3], high[3];
    shape_bounds(cloud, low, high);
    ssk_object made = {.points = cloud->vertex_count};
    for (int axis = 0; axis < 3; axis++) {
        made.centre[axis] = cloud->origin[axis] + ((double)low[axis] + high[axis]) / 2;
        made.extent[axis] = (double)high[axis] - low[axis];
    }
    return made;
}

/* ---- Searching ---- */

static ssk_status search_object(scan_query *q, size_t number) {
    scan_object *object = &q->scene.objects[number];
    scan_target *target;
    object->setting.depth = q->depth;
    q->results->objects[q->results->object_count++] = measure_object(&object->cloud);
    TRY(scan_target_create(&object->cloud, &object->setting, &target));
    ssk_results found = {0};
    ssk_status status = object_find(&q->search, &object->cloud, target, &found, NULL);
    if (status == SSK_OK)
        status = take_matches(q, &found, number);
    results_release(&found);
    free(target);
    return status;
}

/* A plate with a boss looks like a table with a thing on it. It is one thing if an entry has both. */
static ssk_status search_whole(scan_query *q, bool *is_one_thing) {
    surfel_model *best = NEW(surfel_model, 1);
    ssk_results found = {0};
    ssk_status status = best ? object_find(&q->search, q->cloud, q->whole, &found, best) : SSK_NO_MEMORY;
    *is_one_thing = !q->scene.count || (status == SSK_OK && found.count && found.matches->fit > 0 &&
                                        scene_lies_on(&q->scene, best, found.matches->pose));
    if (status == SSK_OK && *is_one_thing)
        status = take_matches(q, &found, 0);
    results_release(&found);
    free(best);
    return status;
}

static ssk_status search_scan(scan_query *q) {
    neural_model *model;
    TRY(candidates_model(q->search.index, &model));
    if (model)
        TRY(side_describer_create(model, q->search.index->options.precision, &q->search.describer));
    q->results->lacks = model ? 0 : SSK_WITH_SCANS;
    q->results->nothing_alike = 1;
    q->search.share = q->scene.count + (q->whole != NULL);
    bool is_one_thing = false;
    if (q->whole)
        TRY(search_whole(q, &is_one_thing));
    if (is_one_thing)
        return SSK_OK;
    if (!(q->results->objects = NEW(ssk_object, q->scene.count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < q->scene.count; i++)
        TRY(search_object(q, i));
    return SSK_OK;
}

/* Leaves `whole` NULL where the cloud is surely a scene. */
static ssk_status recognise(scan_query *q, bool *is_scan) {
    TRY(scene_split(q->cloud, &q->scene));
    *is_scan = true;
    if (q->scene.count && q->depth && depth_is_filled(q->depth))
        return SSK_OK;
    TRY(scan_target_create(q->cloud, &(scan_setting){.depth = q->depth}, &q->whole));
    *is_scan = q->whole->is_partial ||
               (q->scene.count && q->whole->shown > 0.7 && q->cloud->vertex_count > LARGE_CLOUD);
    if (q->scene.count && !q->whole->is_partial) {
        free(q->whole);
        q->whole = NULL;
    }
    return SSK_OK;
}

static ssk_status answer(scan_query *q, bool *is_scan) {
    ssk_status status = recognise(q, is_scan);
    if (status == SSK_OK && *is_scan)
        status = search_scan(q);
    side_describer_free(q->search.describer);
    scene_objects_free(&q->scene);
    free(q->whole);
    return status;
}

/* ---- Depth images ---- */

static ssk_status copy_depth(const ssk_depth *given, const double camera[4], depth_image *seen) {
    CLEARED(given);
    size_t row = (size_t)given->width * sizeof *given->millimetres,
           stride = given->stride ? given->stride : row;
    if (!given->millimetres || MIN(given->width, given->height) < 1 ||
        MAX(given->width, given->height) > UINT16_MAX || stride < row)
        return FAIL(SSK_INVALID,
                    "a depth image needs pixels, from 1 to %d a side, in rows that do not overlap",
                    UINT16_MAX);
    char *copy = memory_aligned(row * (size_t)given->height);
    if (!copy)
        return SSK_NO_MEMORY;
    for (size_t y = 0; y < (size_t)given->height; y++)
        memcpy(copy + y * row, (const char *)given->millimetres + y * stride, row);
    *seen = depth_image_of((void *)copy, given->width, given->height, camera);
    return SSK_OK;
}

ssk_status scan_search(ssk_index *index, const ssk_query *query, const shape *cloud, size_t count,
                       ssk_results *results, bool *is_scan) {
    scan_query q = {
        .search = {.index = index, .query = query, .count = count}, .cloud = cloud, .results = results};
    *is_scan = !cloud;
    if (cloud)
        return cloud->triangle_count || cloud->vertex_count < SCAN_LEAST_POINTS ? SSK_OK
                                                                                : answer(&q, is_scan);
    depth_image seen;
    TRY(query->depth ? copy_depth(query->depth, query->camera, &seen)
                     : depth_read(query->path, query->camera, &seen));
    shape points;
    q.cloud = &points;
    q.depth = &seen;
    ssk_status status = depth_to_cloud(&seen, &points);
    if (status == SSK_OK)
        status = answer(&q, is_scan);
    else if (!query->depth)
        error_about(query->path, status);
    shape_free(&points);
    free((void *)seen.millimetres);
    return status;
}
