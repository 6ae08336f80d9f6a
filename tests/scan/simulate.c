/* Writes depth images of meshes on tables, for the tests and for bench/scans.py.
 *
 *     simulate FOLDER THINGS FLAWS MESH...
 *
 * Each THINGS meshes share a table, which becomes FOLDER/N.png; every fifth has a wall. FLAWS is `noise` or
 * `all`. The camera is 600,600,319.5,239.5. For each mesh it prints the first three rows of its pose. */
#include "tables.h"

#include "base/memory.h"

#include <png.h>
#include <stdio.h>
#include <string.h>

static ssk_status write_depth(const char *folder, int number, const depth_image *seen) {
    png_image picture = {.version = PNG_IMAGE_VERSION,
                         .width = (png_uint_32)seen->width,
                         .height = (png_uint_32)seen->height,
                         .format = PNG_FORMAT_LINEAR_Y,
                         .flags = PNG_IMAGE_FLAG_FAST};
    char *path = text_format("%s/%d.png", folder, number);
    bool is_written = path && png_image_write_to_file(&picture, path, 0, seen->millimetres, 0, NULL);
    free(path);
    return is_written ? SSK_OK : FAIL(SSK_IO, "%s: %s", folder, picture.message);
}

static void print_pose(const shape *mesh, const pose *placing) {
    vector3 zero = pose_apply(placing, (vector3){-mesh->origin[0], -mesh->origin[1], -mesh->origin[2]});
    for (int row = 0; row < 3; row++) {
        vector3 scaled = vector3_scale(placing->turn[row], placing->scale);
        printf("%.9g %.9g %.9g %.9g%c", scaled.x, scaled.y, scaled.z, vector3_dot(zero, unit_axes[row]),
               row < 2 ? ' ' : '\n');
    }
}

static ssk_status simulate(const char *folder, int number, bool is_flawed, char **paths, int count) {
    static table_scan made;
    shape meshes[TABLE_MOST_THINGS] = {0};
    random_stream random = random_seeded((uint64_t)number);
    sensor_flaws flaws = is_flawed ? sensor_draw_setup(&random).flaws : (sensor_flaws){.noise = 0.5F};
    ssk_status status = SSK_OK;
    for (int i = 0; status == SSK_OK && i < count; i++)
        status = shape_parse(paths[i], &meshes[i]);
    if (status == SSK_OK)
        status = table_scan_make(meshes, count, number % 5 == 4, &flaws, random, &made);
    for (int i = 0; i < count; i++) {
        if (status == SSK_OK)
            print_pose(&meshes[i], &made.placings[i]);
        shape_free(&meshes[i]);
    }
    return status == SSK_OK ? write_depth(folder, number, &made.seen) : status;
}

int main(int count, char **arguments) {
    int things = count > 4 ? (int)strtol(arguments[2], NULL, 10) : 0;
    ssk_status status = things >= 1 && things <= TABLE_MOST_THINGS
                            ? SSK_OK
                            : FAIL(SSK_INVALID, "usage: simulate FOLDER THINGS FLAWS MESH...");
    for (int first = 4, number = 0; status == SSK_OK && first + things <= count; first += things)
        status =
            simulate(arguments[1], number++, strcmp(arguments[3], "all") == 0, arguments + first, things);
    if (status != SSK_OK)
        fprintf(stderr, "%s\n", error_message());
    return status != SSK_OK;
}
