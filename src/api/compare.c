/* The public calls that compare two shapes. */
#include "geometry/compare.h"
#include "api/inputs.h"
#include "base/memory.h"
#include "base/options.h"
#include "encode/arrays.h"
#include "geometry/heat_map.h"
#include "items/items.h"
#include "source/fetch.h"

enum { LEAST_MESH_LIMIT = 1000, SHADES = 16 };

const char *ssk_relation_name(ssk_relation relation) {
    static const char *const names[] = {[SSK_SAME] = "same",
                                        [SSK_MIRROR] = "mirror",
                                        [SSK_VARIANT] = "variant",
                                        [SSK_DIFFERENT] = "different"};
    return (size_t)relation < COUNT_OF(names) ? names[relation] : NULL;
}

typedef struct {
    signature traits;
    surface ready;
    ssk_up up;
    unsigned removed;
} operand;

static ssk_status prepare(const shape *source, size_t memory, operand *made) {
    TRY(signature_take(source, &made->traits));
    if (surface_bytes(&made->traits) > memory / 2)
        return FAIL(SSK_NO_MEMORY, "comparing it needs more than the memory limit");
    return surface_create(source, &made->traits, &made->ready);
}

/* `name` stands for a shape in memory. */
static ssk_status load(const ssk_input *given, const char *name, size_t part, const ssk_options *options,
                       operand *made) {
    encode_input input;
    shape loaded;
    TRY(input_from_caller(given, &input));
    if (input.photo)
        return FAIL(SSK_INVALID, "%s: is a photo, and only shapes can be compared", name);
    if (input.path)
        TRY(shape_read_within(input.path, options->memory, &loaded));
    ssk_status status = input.path ? SSK_OK : shape_from_arrays(input.geometry, &loaded);
    made->up = shape_up(&loaded, options);
    if (status == SSK_OK)
        status = part ? items_take(&loaded, (uint32_t)MIN(part, UINT32_MAX))
                      : items_clean(&loaded, &made->removed);
    if (status == SSK_OK)
        status = prepare(&loaded, options->memory, made);
    shape_free(&loaded);
    return error_about(input.path ? input.path : name, status);
}

static ssk_status draw(const operand pair[2], const comparison *found, int side, size_t limit,
                       ssk_compared_mesh *drawn) {
    crossing way = crossing_of((const surface *[]){&pair[0].ready, &pair[1].ready}, &found->forth);
    pose standing = signature_upright(&pair[0].traits, pair[0].up);
    standing.scale = pair[0].traits.radius * signature_millimetres(&pair[0].traits);
    pose shown = side ? pose_then(way.from + 1, &standing) : standing;
    heat_map map;
    ssk_status status =
        heat_map_create(&way, side, limit, fmax(found->most / standing.scale / SHADES, 1e-4), &map);
    if (status != SSK_OK) {
        heat_map_free(&map);
        return status;
    }
    for (size_t v = 0; v < map.mesh.vertex_count; v++) {
        vector3_store(map.mesh.vertices[v], pose_apply(&shown, vector3_load(map.mesh.vertices[v])));
        map.distances[v] = (float)fmin(map.distances[v] * standing.scale, found->most);
    }
    *drawn = (ssk_compared_mesh){.vertices = map.mesh.vertices,
                                 .distances = map.distances,
                                 .triangles = map.mesh.triangles,
                                 .vertex_count = map.mesh.vertex_count,
                                 .triangle_count = map.mesh.triangle_count};
    return SSK_OK;
}

static ssk_status compare(const operand pair[2], const ssk_compare_settings *settings, int threads,
                          ssk_comparison *result) {
    comparison found;
    TRY(surfaces_compare(&pair[0].ready, &pair[1].ready, EFFORT_FULL, settings->tolerance, threads, &found));
    *result = (ssk_comparison){.relation = found.relation,
                               .mirrored = pose_mirrors(&found.placement),
                               .scale = found.scale,
                               .max_deviation = found.most,
                               .mean_deviation = found.mean,
                               .fit = found.fit,
                               .cleaned = {pair[0].removed != 0, pair[1].removed != 0}};
    pose_matrix(&found.placement, result->pose);
    for (int side = 0; settings->mesh_limit && side < 2; side++)
        TRY(draw(pair, &found, side, settings->mesh_limit, result->meshes + side));
    return SSK_OK;
}

ssk_status ssk_compare_inputs(const ssk_input *first, const ssk_input *second,
                              const ssk_compare_settings *settings, const ssk_options *options,
                              ssk_comparison *result) {
    NOT_NULL(result);
    *result = (ssk_comparison){0};
    NOT_NULL(first, second);
    CLEARED(settings);
    ssk_compare_settings chosen = settings ? *settings : (ssk_compare_settings){0};
    if (!(chosen.tolerance >= 0))
        return FAIL(SSK_INVALID, "a tolerance of %g mm is not a length", chosen.tolerance);
    if (chosen.mesh_limit && chosen.mesh_limit < LEAST_MESH_LIMIT)
        return FAIL(SSK_INVALID, "a mesh's limit is %d or more, not %zu", LEAST_MESH_LIMIT,
                    chosen.mesh_limit);
    ssk_options resolved;
    TRY(options_resolve(options, &resolved));

    operand pair[2] = {0};
    ssk_status status = load(first, "the first shape", chosen.parts[0], &resolved, pair);
    if (status == SSK_OK)
        status = load(second, "the second shape", chosen.parts[1], &resolved, pair + 1);
    if (status == SSK_OK)
        status = compare(pair, &chosen, resolved.threads, result);
    surface_free(&pair[0].ready);
    surface_free(&pair[1].ready);
    if (status != SSK_OK)
        ssk_comparison_free(result);
    return status;
}

ssk_status ssk_compare(const char *first, const char *second, const ssk_compare_settings *settings,
                       const ssk_options *options, ssk_comparison *result) {
    NOT_NULL(result);
    *result = (ssk_comparison){0};
    NOT_NULL(first, second);
    return ssk_compare_inputs(&(ssk_input){.path = first}, &(ssk_input){.path = second}, settings, options,
                              result);
}

void ssk_comparison_free(ssk_comparison *result) {
    if (!result)
        return;
    for (int side = 0; side < 2; side++) {
        free(result->meshes[side].vertices);
        free(result->meshes[side].distances);
        free(result->meshes[side].triangles);
    }
    *result = (ssk_comparison){0};
}
