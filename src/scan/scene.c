/* A table is a plane with something well inside its outline. That tells it from a face of a box, whose other
 * faces meet it at the rim, and from a flat part alone. */
#include "scan/scene.h"

#include "base/memory.h"
#include "base/random.h"
#include "items/clumps.h"
#include "items/sets.h"
#include "scan/planes.h"

#include <string.h>

enum { SAMPLES = 16384, HEADINGS = 12, LEAST_LOAD = 6, PROBES = 96, MOST_IN_RIPPLE = 500, MOST_CLUMPS = 128 };

/* ---- Which planes go ---- */

typedef struct {
    scan_plane plane;
    int8_t sides[SAMPLES];
    bool bounds, carries; /* nearly all else is above it; something stands on it */
    double footing;       /* how near to it that comes */
} judged_plane;

typedef struct {
    float points[SAMPLES][3];
    shape sample;
    judged_plane planes[MOST_PLANES];
    size_t count;
} plane_survey;

static double width_of(const scan_plane *plane) { return sqrt(plane->spreads[0] * plane->spreads[1]); }

/* Whether a point lies in another plane that is as wide as a wall or a floor would be beside this one. */
static bool is_in_rival(const plane_survey *survey, const judged_plane *own, size_t point) {
    for (const judged_plane *other = survey->planes; other < survey->planes + survey->count; other++)
        if (other != own && width_of(&other->plane) > 0.6 * width_of(&own->plane) &&
            fabs(plane_height(&other->plane, vector3_load(survey->points[point]))) < 6 * other->plane.noise)
            return true;
    return false;
}

static void judge(const plane_survey *survey, judged_plane *own) {
    scan_plane *plane = &own->plane;
    vector3 headings[HEADINGS];
    double reaches[HEADINGS] = {0}, inside[2] = {0}, over[2] = {0}, all[2] = {0}, inverse_heights[2] = {0};
    for (int h = 0; h < HEADINGS; h++) {
        vector3 way = vector3_heading(360.0 * h / HEADINGS);
        headings[h] = vector3_step(vector3_scale(plane->axes[0], way.x / plane->spreads[0]), plane->axes[1],
                                   way.y / plane->spreads[1]);
    }
    for (size_t i = 0; i < survey->sample.vertex_count; i += 3)
        for (int h = 0; h < HEADINGS && !own->sides[i]; h++)
            reaches[h] =
                MAX(reaches[h],
                    vector3_dot(vector3_sub(vector3_load(survey->points[i]), plane->centre), headings[h]));
    for (size_t i = 0; i < survey->sample.vertex_count; i++) {
        bool is_above = own->sides[i] > 0;
        all[is_above] += own->sides[i] != 0;
        if (!own->sides[i] || is_in_rival(survey, own, i))
            continue;
        vector3 offset = vector3_sub(vector3_load(survey->points[i]), plane->centre);
        double outmost = 0;
        for (int h = 0; h < HEADINGS; h++)
            outmost = MAX(outmost, vector3_dot(offset, headings[h]) / MIN(reaches[h], 2.5));
        inside[is_above] += outmost < 0.75;
        if (outmost < 0.75)
            inverse_heights[is_above] += 1 / (fabs(vector3_dot(offset, plane->axes[2])) + 10 * plane->noise);
        over[is_above] += outmost < 1.1;
    }
    bool is_up = inside[1] + 0.01 * all[1] >= inside[0] + 0.01 * all[0];
    double own_points = plane->share * (double)survey->sample.vertex_count;
    bool is_small = survey->sample.vertex_count < SAMPLES;
    own->carries = inside[is_up] >= LEAST_LOAD && (inside[is_up] > (is_small ? 0.55 : 0.25) * over[is_up] ||
                                                   over[is_up] < 0.08 * own_points);
    own->footing = inverse_heights[is_up];
    is_up = own->carries ? is_up : all[1] >= all[0];
    own->bounds = all[!is_up] < 0.03 * (double)survey->sample.vertex_count;
    /* A small cloud may well be a whole shape, whose wings or blade have as much below them as above. */
    if (is_small)
        own->carries &= inside[!is_up] < 0.2 * inside[is_up] && plane->spreads[1] > 20 * plane->noise;
    for (int axis = 1; axis < 3 && !is_up; axis++)
        plane->axes[axis] = vector3_scale(plane->axes[axis], -1);
}

/* Whether `top` is a table that stands on `floor`, rather than the top of a thing. */
static bool is_table_on(const judged_plane *top, const judged_plane *floor) {
    return top->carries && vector3_dot(top->plane.axes[2], floor->plane.axes[2]) > 0.98 &&
           plane_height(&floor->plane, top->plane.centre) > 1.5 * width_of(&top->plane) &&
           top->plane.share > 0.15;
}

/* Things that stand on a floor lie before its wall too. */
static bool is_floor_of(const judged_plane *floor, const judged_plane *wall) {
    return wall->bounds && fabs(vector3_dot(floor->plane.axes[2], wall->plane.axes[2])) < 0.5 &&
           width_of(&floor->plane) > 0.5 * width_of(&wall->plane) && floor->footing > wall->footing;
}

/* Lists the table or floor first, and then the planes that go with it. */
static void choose_planes(const plane_survey *survey, scan_plane chosen[MOST_PLANES], size_t *count) {
    const judged_plane *support = NULL, *end = survey->planes + survey->count;
    for (const judged_plane *one = survey->planes; one < end; one++)
        if (one->carries && one->plane.share > 0.15 &&
            (!support || is_table_on(one, support) || is_floor_of(one, support)))
            support = one;
    if (!support)
        return;
    chosen[(*count)++] = support->plane;
    for (const judged_plane *one = survey->planes; one < end; one++)
        if (one != support && one->bounds && width_of(&one->plane) > 0.4 * width_of(&support->plane) &&
            vector3_dot(one->plane.axes[2], support->plane.axes[2]) > -0.5)
            chosen[(*count)++] = one->plane;
}

static ssk_status find_surroundings(const shape *cloud, scan_plane chosen[MOST_PLANES], size_t *count) {
    plane_survey *survey = NEW(plane_survey, 1);
    if (!survey)
        return SSK_NO_MEMORY;
    size_t total = cloud->vertex_count, drawn = MIN(total, SAMPLES);
    survey->sample = (shape){.vertices = survey->points, .vertex_count = drawn};
    random_stream random = random_seeded(1);
    for (size_t i = 0; i < drawn; i++)
        memcpy(survey->points[i], cloud->vertices[i * total / drawn + random_below(&random, total / drawn)],
               sizeof *survey->points);
    ssk_status status = planes_find(&survey->sample, chosen, &survey->count);
    for (size_t p = 0; status == SSK_OK && p < survey->count; p++) {
        survey->planes[p].plane = chosen[p];
        status = plane_sort(&chosen[p], &survey->sample, survey->planes[p].sides, &(double){0});
    }
    for (size_t p = 0; status == SSK_OK && p < survey->count; p++)
        judge(survey, &survey->planes[p]);
    if (status == SSK_OK)
        choose_planes(survey, chosen, count);
    free(survey);
    return status;
}

/* Copies the points that lie above all the planes. */
static ssk_status keep_above(const shape *cloud, const scan_plane *planes, size_t count, shape *left,
                             double *clearance) {
    int8_t *sides = NEW(int8_t, cloud->vertex_count * count);
    ssk_status status = sides ? SSK_OK : SSK_NO_MEMORY;
    for (size_t p = count; status == SSK_OK && p-- > 0;)
        status = plane_sort(&planes[p], cloud, sides + p * cloud->vertex_count, clearance);
    for (size_t i = 0; status == SSK_OK && i < cloud->vertex_count; i++) {
        size_t p = 0;
        while (p < count && sides[p * cloud->vertex_count + i] > 0)
            p++;
        if (p == count)
            status = shape_add_vertex(left, vector3_load(cloud->vertices[i]));
    }
    free(sides);
    return status;
}

/* ---- Objects ---- */

typedef struct {
    uint32_t number, points;
    int object;  /* or -1 */
    vector3 sum; /* of its places, along the plane's axes */
    vector3 low, high;
    double squares[3]; /* xx, xy, yy */
} clump;

static int by_points(const void *left, const void *right) {
    const clump *a = left, *b = right;
    return a->points != b->points ? (a->points < b->points) - (a->points > b->points)
                                  : (a->number > b->number) - (a->number < b->number);
}

static void widen(clump *one, vector3 low, vector3 high) {
    one->low = (vector3){MIN(one->low.x, low.x), MIN(one->low.y, low.y), MIN(one->low.z, low.z)};
    one->high = (vector3){MAX(one->high.x, high.x), MAX(one->high.y, high.y), MAX(one->high.z, high.z)};
}

static void add_to_clump(clump *one, vector3 at) {
    if (!one->points)
        one->low = one->high = at;
    widen(one, at, at);
    one->points++;
    one->sum = vector3_add(one->sum, at);
    one->squares[0] += at.x * at.x;
    one->squares[1] += at.x * at.y;
    one->squares[2] += at.y * at.y;
}

static vector3 centre_of(const clump *one) { return vector3_scale(one->sum, 1.0 / one->points); }

static double size_of(const clump *one) { return vector3_length(vector3_sub(one->high, one->low)); }

/* The deviation of a clump's footprint along a unit vector of the plane. */
static double spread_along(const clump *one, vector3 way) {
    double mean = vector3_dot(centre_of(one), way);
    double square = one->squares[0] * way.x * way.x + 2 * one->squares[1] * way.x * way.y +
                    one->squares[2] * way.y * way.y;
    return sqrt(MAX(square / one->points - mean * mean, 0));
}

/* Between their footprints, as a share of the larger one's size. */
static double gap_between(const clump *a, const clump *b) {
    vector3 offset = vector3_sub(centre_of(b), centre_of(a));
    double gap = -INFINITY;
    for (int h = 0; h < HEADINGS; h++) {
        vector3 way = vector3_heading(180.0 * h / HEADINGS);
        gap = MAX(gap, fabs(vector3_dot(offset, way)) - 1.8 * (spread_along(a, way) + spread_along(b, way)));
    }
    return gap / MAX(size_of(a), size_of(b));
}

/* A thing's own shadow, or a steep face, cuts its scan in pieces. They lie over each other, or one of them
 * does not reach the table and is near the other. */
static bool belong_together(const clump *large, const clump *small, double clearance) {
    bool floats =
        MAX(small->low.z, large->low.z) > 2 * clearance + 0.08 * MAX(size_of(large), size_of(small));
    return gap_between(large, small) < (floats ? 0.4 : small->points < large->points / 3 ? 0.15 : 0.05);
}

/* Over the table, and no ripple of it, nor a lip at its edge or along a wall. */
static bool is_thing(const clump *one, const scan_plane *plane, double clearance) {
    vector3 centre = centre_of(one);
    bool is_low = centre.z < 2 * clearance;
    double reach = is_low ? 1.4 : 2.4;
    return one->points >= (is_low ? 4 : 1) * SCAN_LEAST_POINTS &&
           fabs(centre.x) < reach * plane->spreads[0] && fabs(centre.y) < reach * plane->spreads[1];
}

static void absorb(clump *large, const clump *small) {
    widen(large, small->low, small->high);
    large->points += small->points;
    large->sum = vector3_add(large->sum, small->sum);
    for (int i = 0; i < 3; i++)
        large->squares[i] += small->squares[i];
}

/* A dark or thin stretch leaves a wider gap, which only a model can tell from that between two things. */
static void assign_groups(const clump *const *things, scan_scene *found) {
    for (size_t i = 0; i < found->count; i++) {
        found->objects[i].group = (int)i;
        for (size_t j = 0; j < i; j++) {
            int other = gap_between(things[j], things[i]) < 0.5 ? found->objects[j].group : -1;
            for (size_t k = 0; k < i; k++)
                found->objects[k].group = found->objects[k].group == other ? (int)i : found->objects[k].group;
        }
    }
}

/* `clumps` are sorted by their points. */
static void assign_objects(clump *clumps, size_t count, const scan_plane *plane, double clearance,
                           scan_scene *found) {
    const clump *things[MOST_OBJECTS];
    size_t used = 0, most = 0;
    found->count = 0;
    while (used < MIN(count, MOST_CLUMPS) && clumps[used].points >= SCAN_LEAST_POINTS / 5)
        used++;
    for (size_t i = 0; i < used && found->count < MOST_OBJECTS; i++) {
        clump *one = &clumps[i];
        if (one->object >= 0 || !is_thing(one, plane, clearance) || one->points < most / 200)
            continue;
        things[found->count] = one;
        one->object = (int)found->count++;
        for (size_t j = i + 1; j < used; j++)
            if (clumps[j].object < 0 && belong_together(one, &clumps[j], clearance)) {
                absorb(one, &clumps[j]);
                clumps[j].object = one->object;
                j = i; /* it has grown, and may reach those that it has passed */
            }
        most = MAX(most, one->points);
    }
    assign_groups(things, found);
}

static ssk_status gather_objects(const shape *left, const uint32_t *clump_of, size_t count,
                                 const scan_plane *plane, double clearance, scan_scene *found) {
    clump *clumps = NEW(clump, count);
    int *object_of = NEW(int, count);
    ssk_status status = clumps && object_of ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK) {
        for (size_t i = 0; i < count; i++)
            clumps[i] = (clump){.number = (uint32_t)i, .object = -1};
        for (size_t i = 0; i < left->vertex_count; i++)
            add_to_clump(
                &clumps[clump_of[i]],
                vector3_transform(plane->axes, vector3_sub(vector3_load(left->vertices[i]), plane->centre)));
        qsort(clumps, count, sizeof *clumps, by_points);
        assign_objects(clumps, count, plane, clearance, found);
        for (size_t i = 0; i < count; i++)
            object_of[clumps[i].number] = clumps[i].object;
    }
    for (size_t i = 0; status == SSK_OK && i < left->vertex_count; i++)
        if (object_of[clump_of[i]] >= 0)
            status = shape_add_vertex(&found->objects[object_of[clump_of[i]]].cloud,
                                      vector3_load(left->vertices[i]));
    free(clumps);
    free(object_of);
    return status;
}

static ssk_status find_objects(const shape *left, const scan_plane *plane, double clearance,
                               scan_scene *found) {
    if (left->vertex_count < SCAN_LEAST_POINTS)
        return SSK_OK;
    uint32_t *parents = sets_create(left->vertex_count);
    ssk_status status = parents ? clumps_join(left, parents, &(double){0}) : SSK_NO_MEMORY;
    if (status == SSK_OK)
        status =
            gather_objects(left, parents, sets_number(parents, left->vertex_count), plane, clearance, found);
    free(parents);
    return status;
}

ssk_status scene_split(const shape *cloud, scan_scene *found) {
    *found = (scan_scene){0};
    scan_plane planes[MOST_PLANES];
    size_t count = 0;
    if (cloud->triangle_count || cloud->vertex_count < 4 * SCAN_LEAST_POINTS)
        return SSK_OK;
    TRY(find_surroundings(cloud, planes, &count));
    if (!count)
        return SSK_OK;
    shape left = {0};
    double clearance = 0;
    ssk_status status = keep_above(cloud, planes, count, &left, &clearance);
    if (status == SSK_OK)
        status = find_objects(&left, planes, clearance, found);
    shape_free(&left);
    /* What a camera sees hides as much behind it. The legs in a whole cloud of a table hide nothing. */
    double hidden = INFINITY;
    if (status == SSK_OK && found->count)
        status = plane_gaps(planes, cloud, &hidden);
    if (hidden < 0.05 * (double)found->objects->cloud.vertex_count)
        scene_objects_free(found);
    for (size_t i = 0; i < found->count; i++) {
        scan_object one = found->objects[i];
        one.setting = (scan_setting){.ground = planes->centre, .up = planes->axes[2], .clearance = clearance};
        one.cloud.metres = cloud->metres;
        memcpy(one.cloud.origin, cloud->origin, sizeof cloud->origin);
        size_t place = i;
        for (; place > 0 && found->objects[place - 1].cloud.vertex_count < one.cloud.vertex_count; place--)
            found->objects[place] = found->objects[place - 1];
        found->objects[place] = one;
    }
    return status;
}

void scene_objects_free(scan_scene *unused) {
    for (size_t i = 0; i < unused->count; i++)
        shape_free(&unused->objects[i].cloud);
    unused->count = 0;
}

ssk_status scene_join(const scan_scene *scene, int group, scan_object *joined) {
    const scan_object *first = scene->objects;
    *joined = (scan_object){.cloud.metres = first->cloud.metres, .setting = first->setting, .group = group};
    memcpy(joined->cloud.origin, first->cloud.origin, sizeof first->cloud.origin);
    for (const scan_object *one = first; one < first + scene->count; one++)
        for (size_t i = 0; one->group == group && i < one->cloud.vertex_count; i++)
            TRY(shape_add_vertex(&joined->cloud, vector3_load(one->cloud.vertices[i])));
    return SSK_OK;
}

static bool lies_on(vector3 point, const surfel_model *model, const pose *placing, double tolerance) {
    pose back = pose_inverse(placing);
    point = pose_apply(&back, point);
    for (size_t i = 0; i < MIN(model->count, SURFEL_COUNT); i++) {
        vector3 offset = vector3_sub(point, surfel_place(model, i));
        if (fabs(vector3_dot(offset, surfel_normal(model, i))) < tolerance * back.scale &&
            vector3_length(offset) < model->spacing + tolerance * back.scale)
            return true;
    }
    return false;
}

double object_share_on(const scan_object *one, const surfel_model *model, double matrix[4][4]) {
    const vector3 centre = {model->centre[0], model->centre[1], model->centre[2]};
    pose placing = {0};
    for (int row = 0; row < 3; row++) {
        vector3 scaled = {matrix[row][0], matrix[row][1], matrix[row][2]};
        placing.turn[row] = vector3_unit(scaled);
        placing.scale = vector3_length(scaled) * model->radius;
        placing.shift = vector3_step(placing.shift, unit_axes[row],
                                     vector3_dot(scaled, centre) + matrix[row][3] - one->cloud.origin[row]);
    }
    int count = 0;
    for (size_t i = 0; i < PROBES; i++) {
        vector3 point = vector3_load(one->cloud.vertices[i * one->cloud.vertex_count / PROBES]);
        double height = vector3_dot(vector3_sub(point, one->setting.ground), one->setting.up);
        /* A few points that hardly rise may be a ripple. */
        double ripple = one->cloud.vertex_count < MOST_IN_RIPPLE ? one->setting.clearance : 0;
        count += lies_on(point, model, &placing, MAX(ripple, MIN(height / 2, 0.04 * placing.scale)));
    }
    return (double)count / PROBES;
}
