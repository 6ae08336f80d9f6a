/* What fit_looks.py and words.py need of the library's insides. Each line of the input names a shape: nine
 * numbers, the rows of a matrix to apply to it once it stands Z up, and then a path or "#FAMILY SEED". The
 * output for each is a 32-bit count, which is 0 if it cannot be read, and as many records.
 *
 *     bench/looks stances   records of front, side and up (9 floats), and the cues
 *     bench/looks views     records of right, up and toward (9 floats), and 224 x 224 grey pixels
 *     bench/looks plain     the same for six flat grey views, one with each signed principal axis up
 *     bench/looks mesh      records of a triangle's corners (9 floats), strays and all
 *     bench/looks families  prints the names of the generated families
 *     bench/looks seal FILE gives a safetensors file its checksum */
#include "base/file.h"
#include "base/memory.h"
#include "generate/generate.h"
#include "geometry/axes.h"
#include "items/items.h"
#include "looks/portraits.h"
#include "nn/safetensors.h"
#include "sample/sample.h"

#include <string.h>

enum { SIDE = 224 };

static portraitist *artist;
static uint8_t grey[SIDE * SIDE];

static void write_count(size_t count) { fwrite(&(uint32_t){(uint32_t)count}, sizeof(uint32_t), 1, stdout); }

static void write_record(vector3 a, vector3 b, vector3 c, const void *rest, size_t size) {
    float rows[3][3];
    vector3_store(rows[0], a);
    vector3_store(rows[1], b);
    vector3_store(rows[2], c);
    fwrite(rows, sizeof rows, 1, stdout);
    fwrite(rest, 1, size, stdout);
}

static ssk_status write_stances(shape *whole) {
    const stance_list *list = &artist->stances;
    TRY(portraitist_study(artist, whole));
    write_count((size_t)list->count);
    for (int s = 0; s < list->count; s++)
        write_record(list->stances[s].front, list->stances[s].side, list->stances[s].up, list->cues[s],
                     sizeof *list->cues);
    return SSK_OK;
}

static ssk_status write_views(shape *whole) {
    static stance_judge judge;
    viewpoint views[2];
    if (!judge.last)
        TRY(stance_judge_load(&judge));
    TRY(portraitist_study(artist, whole));
    stances_choose_views(&artist->stances, &judge, views);
    write_count(COUNT_OF(views));
    for (size_t v = 0; v < COUNT_OF(views); v++) {
        portraitist_draw(artist, views + v, grey);
        write_record(views[v].right, views[v].up, views[v].toward, grey, sizeof grey);
    }
    return SSK_OK;
}

static ssk_status write_plain(shape *whole) {
    static const sample_settings settings = {.views = 1,
                                             .side = SIDE,
                                             .supersample = 2,
                                             .framing = FRAMING_TIGHT,
                                             .elevation = 20,
                                             .azimuth = 35,
                                             .pose = POSE_PRINCIPAL};
    static sampler *buffers;
    if (!buffers)
        TRY(sampler_create(&settings, &buffers));
    sample_pose(&settings, whole, SSK_UP_Z);
    write_count(6);
    for (int v = 0; v < 6; v++) {
        static const vector3 steps[2][3] = {{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
                                            {{0, -1, 0}, {0, 0, -1}, {1, 0, 0}}};
        TRY(sample_views(buffers, whole, 1, grey));
        write_record(unit_axes[0], unit_axes[1], unit_axes[2], grey, sizeof grey);
        shape_transform(whole, steps[v % 2]);
    }
    return SSK_OK;
}

static ssk_status write_mesh(shape *whole) {
    write_count(whole->triangle_count);
    for (size_t t = 0; t < whole->triangle_count; t++)
        write_record(shape_corner(whole, t, 0), shape_corner(whole, t, 1), shape_corner(whole, t, 2), "", 0);
    return SSK_OK;
}

static ssk_status load(char *line, bool cleans, shape *whole) {
    float matrix[3][3];
    for (int i = 0; i < 9; i++)
        matrix[i / 3][i % 3] = strtof(line, &line);
    line[strcspn(line, "\n")] = '\0';
    if (*++line == '#') {
        int family = (int)strtol(line + 1, &line, 10);
        TRY(generate_shape(family, random_seeded(strtoull(line, NULL, 10)), whole));
    } else {
        TRY(shape_parse(line, whole));
        if (cleans)
            TRY(items_clean(whole, NULL));
    }
    shape_normalise(whole, whole->has_up ? whole->up : SSK_UP_Z);
    shape_transform(whole,
                    (vector3[]){vector3_load(matrix[0]), vector3_load(matrix[1]), vector3_load(matrix[2])});
    return SSK_OK;
}

static ssk_status for_each_line(ssk_status (*write)(shape *)) {
    char line[8192];
    ssk_status status = portraitist_create(SIDE, &artist);
    while (status == SSK_OK && fgets(line, sizeof line, stdin)) {
        shape whole = {0};
        if (load(line, write != write_mesh, &whole) == SSK_OK)
            status = write(&whole);
        else
            write_count(0);
        shape_free(&whole);
    }
    return status;
}

static ssk_status print_families(void) {
    char name[GENERATE_NAME_SIZE];
    for (int family = 0; family < generate_family_count(); family++) {
        generate_family_name(family, name);
        puts(name);
    }
    return SSK_OK;
}

static ssk_status seal(const char *path) {
    static ssk_buffer file;
    static nn_weights weights;
    static json_t *metadata;
    TRY(file_read(path, SIZE_MAX / 2, &file));
    TRY(safetensors_parse(file.bytes, file.size, &weights, &metadata));
    return safetensors_write(path, &weights, metadata);
}

int main(int count, char **arguments) {
    const char *job = count > 1 ? arguments[1] : "";
    ssk_status status = strcmp(job, "stances") == 0    ? for_each_line(write_stances)
                        : strcmp(job, "views") == 0    ? for_each_line(write_views)
                        : strcmp(job, "plain") == 0    ? for_each_line(write_plain)
                        : strcmp(job, "mesh") == 0     ? for_each_line(write_mesh)
                        : strcmp(job, "families") == 0 ? print_families()
                        : strcmp(job, "seal") == 0 && count == 3
                            ? seal(arguments[2])
                            : FAIL(SSK_INVALID, "see the top of bench/looks.c for the usage");
    if (status != SSK_OK)
        fprintf(stderr, "%s\n", error_message());
    return status != SSK_OK;
}
