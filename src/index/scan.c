#include "index/scan.h"

#include "base/memory.h"
#include "index/candidates.h"
#include "index/scan_object.h"
#include "index/search.h"
#include "scan/scene.h"

#include <string.h>

/* One of so many points may span a room, which no single direction shows as its camera did. */
enum { LARGE_CLOUD = 30000, MOST_PIECES = 4 };
/* Below this fit, the best result is another thing. */
static const double least_fit = 0.45;
/* A cloud that hides too much for one side, but shows this share, is a scan if an entry fits it well as one.
 */
static const double least_shown = 0.68, least_doubtful_fit = 0.65;
/* A thin whole shows nearly all of itself too. It is told by a fingerprint that is this near to an entry's.
 */
static const double copy_gap = 9;
/* Pieces are one thing if a model fits them together nearly as well as any fit them apart, and has each. */
static const double joined_fit_share = 0.7, least_on_joined = 0.6;

typedef struct {
    object_search search;
    const shape *cloud;
    const depth_image *depth;
    scan_scene scene;
    ssk_results found[MOST_OBJECTS]; /* for each of its objects */
    scan_target *whole;
    bool is_doubtful; /* it shows too much for one side, and is a scan only if an entry fits it as one */
    surfel_model best;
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

/* ---- Scenes ---- */

static double best_fit(const ssk_results *found) { return found->count ? found->matches->fit : 0; }

static ssk_status search_object(scan_query *q, scan_object *object, ssk_results *found) {
    scan_target *target;
    object->setting.depth = q->depth;
    TRY(scan_target_create(&object->cloud, &object->setting, &target));
    ssk_status status = object_find(&q->search, &object->cloud, target, found, &q->best);
    free(target);
    return status;
}

static bool may_be_pieces(const scan_scene *scene, int group) {
    int count = 0;
    for (size_t i = 0; i < scene->count; i++)
        count += scene->objects[i].group == group;
    return count > 1 && count <= MOST_PIECES;
}

static bool explains_pieces(const scan_query *q, const scan_object *joined, const ssk_results *found) {
    double apart = 0;
    if (best_fit(found) < least_fit)
        return false;
    for (size_t i = 0; i < q->scene.count; i++) {
        const scan_object *piece = &q->scene.objects[i];
        if (piece->group != joined->group)
            continue;
        if (object_share_on(piece, &q->best, found->matches->pose) < least_on_joined)
            return false;
        apart +=
            best_fit(&q->found[i]) * (double)piece->cloud.vertex_count / (double)joined->cloud.vertex_count;
    }
    return best_fit(found) >= joined_fit_share * apart;
}

/* If the group is one thing, that takes its first piece's place, and the others are left without points. */
static ssk_status try_joining(scan_query *q, int group) {
    scan_object joined;
    ssk_results found = {0};
    ssk_status status = scene_join(&q->scene, group, &joined);
    if (status == SSK_OK)
        status = search_object(q, &joined, &found);
    bool is_one_thing = status == SSK_OK && explains_pieces(q, &joined, &found);
    for (size_t i = 0; is_one_thing && i < q->scene.count; i++)
        if (q->scene.objects[i].group == group) {
            shape_free(&q->scene.objects[i].cloud);
            results_release(&q->found[i]);
            q->scene.objects[i].cloud = joined.cloud;
            q->found[i] = found;
            joined.cloud = (shape){0};
            found = (ssk_results){0};
        }
    shape_free(&joined.cloud);
    results_release(&found);
    return status;
}

/* Those with the most points come first. */
static ssk_status take_objects(scan_query *q) {
    ssk_results *results = q->results;
    scan_object *objects = q->scene.objects;
    if (!(results->objects = NEW(ssk_object, q->scene.count)))
        return SSK_NO_MEMORY;
    for (;;) {
        size_t next = 0;
        for (size_t i = 0; i < q->scene.count; i++)
            next = objects[i].cloud.vertex_count > objects[next].cloud.vertex_count ? i : next;
        if (!objects[next].cloud.vertex_count)
            return SSK_OK;
        results->objects[results->object_count] = measure_object(&objects[next].cloud);
        objects[next].cloud.vertex_count = 0;
        TRY(take_matches(q, &q->found[next], results->object_count++));
    }
}

static ssk_status search_scene(scan_query *q) {
    int count = (int)q->scene.count;
    for (int group = 0; group < count; group++)
        q->search.share += may_be_pieces(&q->scene, group);
    for (int i = 0; i < count; i++)
        TRY(search_object(q, &q->scene.objects[i], &q->found[i]));
    for (int group = 0; group < count; group++)
        if (may_be_pieces(&q->scene, group))
            TRY(try_joining(q, group));
    return take_objects(q);
}

/* ---- One thing, a scene, or no scan ---- */

/* A plate with a boss looks like a table with a thing on it. It is one thing if an entry has both. */
static bool is_one_thing(const scan_query *q, const ssk_results *found) {
    double load = 0, explained = 0;
    for (size_t i = 0; i < q->scene.count && best_fit(found) > 0; i++) {
        const scan_object *one = &q->scene.objects[i];
        double share = (double)one->cloud.vertex_count / (double)q->cloud->vertex_count;
        load += share;
        explained += share * object_share_on(one, &q->best, found->matches->pose);
    }
    /* Some model of a table's size happens to pass through most of a few small things. */
    return !q->scene.count || explained > load * MAX(0.92 - load / 2, 0.5);
}

static ssk_status search_scan(scan_query *q, bool *is_scan) {
    neural_model *model;
    TRY(candidates_model(q->search.index, &model));
    if (!(*is_scan = model || !q->is_doubtful))
        return SSK_OK;
    if (model)
        TRY(side_describer_create(model, q->search.index->options.precision, &q->search.describer));
    q->search.share = q->scene.count + (q->whole != NULL);
    if (q->whole)
        TRY(object_find(&q->search, q->cloud, q->whole, q->found, &q->best));
    if (!(*is_scan = !q->is_doubtful || best_fit(q->found) >= least_doubtful_fit))
        return SSK_OK;
    q->results->lacks = model ? 0 : SSK_WITH_SCANS;
    q->results->nothing_alike = 1;
    if (!q->whole || !is_one_thing(q, q->found)) {
        results_release(q->found);
        return search_scene(q);
    }
    TRY(take_matches(q, q->found, 0));
    /* Any plate fits a bare table. */
    q->results->nothing_alike |= q->depth && depth_is_filled(q->depth);
    return SSK_OK;
}

/* Leaves `whole` NULL where the cloud is surely a scene. */
static ssk_status recognise(scan_query *q, bool *may_be_scan) {
    TRY(scene_split(q->cloud, &q->scene));
    *may_be_scan = true;
    if (q->scene.count && q->depth && depth_is_filled(q->depth))
        return SSK_OK;
    TRY(scan_target_create(q->cloud, &(scan_setting){.depth = q->depth}, &q->whole));
    bool is_partial = q->whole->is_partial;
    double shown = q->whole->shown, gap = INFINITY;
    if (!is_partial && q->scene.count && shown > 0.7 && q->cloud->vertex_count > LARGE_CLOUD) {
        free(q->whole);
        q->whole = NULL;
        return SSK_OK;
    }
    if (!is_partial)
        scene_objects_free(&q->scene);
    if (!q->depth && shown >= least_shown)
        TRY(object_gap_to_whole(&q->search, q->cloud, &gap));
    q->is_doubtful = !is_partial;
    *may_be_scan = (is_partial || shown >= least_shown) && gap > copy_gap;
    return SSK_OK;
}

static ssk_status answer(scan_query *q, bool *is_scan) {
    ssk_status status = recognise(q, is_scan);
    if (status == SSK_OK && *is_scan)
        status = search_scan(q, is_scan);
    for (size_t i = 0; i < MOST_OBJECTS; i++)
        results_release(&q->found[i]);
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
