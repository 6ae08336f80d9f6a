#include "source/fetch.h"

#include "base/paths.h"
#include "formats/plain/rows.h"
#include "formats/traits.h"
#include "source/kept.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* Meshing curved surfaces takes far longer than parsing. */
enum { CAD_SECONDS = 300, CAD_SECONDS_PER_MB = 60 };

static bool has_sound_arrays(const shape *made) {
    const float *coordinates = *made->vertices;
    const uint32_t *corners = *made->triangles, count = (uint32_t)made->vertex_count;
    int wrong = 0;
#pragma omp simd reduction(| : wrong)
    for (size_t i = 0; i < 3 * made->vertex_count; i++)
        wrong |= !(fabsf(coordinates[i]) <= FLT_MAX);
#pragma omp simd reduction(| : wrong)
    for (size_t i = 0; i < 3 * made->triangle_count; i++)
        wrong |= corners[i] >= count;
    return !wrong;
}

static bool has_size(const shape *made) {
    for (size_t t = 0; t < made->triangle_count; t++)
        if (vector3_length(shape_normal(made, t)) > 0)
            return true;
    for (size_t v = 1; !made->triangle_count && v < made->vertex_count; v++)
        if (vector3_length(vector3_sub(vector3_load(made->vertices[v]), vector3_load(*made->vertices))) > 0)
            return true;
    return false;
}

static bool has_sound_facts(const shape *made) {
    const double measures[] = {made->metres,
                               made->deflection,
                               made->original.area,
                               made->original.extent[0],
                               made->original.extent[1],
                               made->original.extent[2]};
    for (size_t i = 0; i < sizeof measures / sizeof *measures; i++)
        if (!(measures[i] >= 0 && isfinite(measures[i])))
            return false;
    return *(const unsigned char *)&made->has_up <= 1 && *(const unsigned char *)&made->too_many_parts <= 1 &&
           (unsigned)made->up <= SSK_UP_X;
}

/* The shape borrows its arrays from the parts. */
static bool assemble(const ssk_buffer parts[WORKER_PARTS], shape *made) {
    if (parts[0].size != sizeof *made)
        return false;
    memcpy(made, parts[0].bytes, sizeof *made);
    made->vertices = parts[1].bytes;
    made->triangles = parts[2].bytes;
    made->vertex_capacity = parts[1].size / sizeof *made->vertices;
    made->triangle_capacity = parts[2].size / sizeof *made->triangles;
    made->parts = parts[3].bytes;
    made->placings = parts[4].bytes;
    made->part_capacity = parts[3].size / sizeof *made->parts;
    made->placing_capacity = parts[4].size / sizeof *made->placings;
    return made->part_count == made->part_capacity && made->placing_count == made->placing_capacity &&
           made->vertex_count == made->vertex_capacity && made->vertex_count <= INT32_MAX &&
           made->triangle_count == made->triangle_capacity && has_sound_facts(made) &&
           has_sound_arrays(made) && has_size(made) && shape_parts_are_sound(made);
}

static ssk_status take_shape(worker_result *answer, shape *result) {
    shape made;
    if (!assemble(answer->parts, &made))
        return worker_reject(answer);
    made.vertices = worker_result_take(answer, 1).bytes;
    made.triangles = worker_result_take(answer, 2).bytes;
    made.parts = worker_result_take(answer, 3).bytes;
    made.placings = worker_result_take(answer, 4).bytes;
    worker_result_free(answer);
    *result = made;
    return SSK_OK;
}

static ssk_status mesh_or_recall(worker_task task, bool is_indexed, worker_result *answer) {
    kept_mesh place = {.path = task.path, .memory = task.limits.memory};
    ssk_status status = SSK_OK;
    task.limits.seconds = CAD_SECONDS;
    task.limits.seconds_per_mb = CAD_SECONDS_PER_MB;
    if (!kept_find(&place, answer) && (status = worker_run(&task, answer)) == SSK_OK && is_indexed)
        kept_put(&place, answer);
    kept_close(&place);
    return status;
}

ssk_status shape_fetch(const char *path, size_t memory, bool is_indexed, shape *result) {
    const format_traits *kind = format_of(path);
    worker_task task = {.job = JOB_SHAPE, .path = path, .limits.memory = memory};
    worker_result answer;
    /* Rows share the blocks that this process keeps for hashing them. */
    if (row_file_length(path))
        return shape_parse(path, result);
    *result = (shape){0};
    if (path_is_archive(path) && path_exists(path))
        return FAIL(SSK_UNSUPPORTED, "an archive holds many files; name one as FILE.%s/FOLDER/PART.stl",
                    path_extension(path));
    TRY(kind && kind->is_meshed ? mesh_or_recall(task, is_indexed, &answer) : worker_run(&task, &answer));
    return take_shape(&answer, result);
}

static ssk_status naming(const char *path, ssk_status status) {
    return row_file_length(path) ? status : error_about(path, status);
}

ssk_status shape_read_within(const char *path, size_t memory, shape *result) {
    return naming(path, shape_fetch(path, memory, false, result));
}

ssk_status shape_read_indexed(const char *path, size_t memory, shape *result) {
    return naming(path, shape_fetch(path, memory, true, result));
}

ssk_status shape_read(const char *path, shape *result) { return shape_read_within(path, 0, result); }
