/* How well simulated scans find their shapes by the sides alone, before any alignment.
 *
 *     bench/sides MODEL SCANS [FILE]...
 *
 * Without files, the shapes are four members each of 250 generated families that training never meets. */
#include "sides/sides.h"
#include "base/memory.h"
#include "generate/generate.h"
#include "sides/sensor.h"

#include <stdio.h>
#include <time.h>

enum { GENERATED = 1000, MEMBERS = 4, FIRST_FAMILY = 100000 };

typedef struct {
    side_describer *describer;
    shape *shapes;
    shape_sides *sides;
    int count;
} collection;

static double milliseconds(void) { return 1e3 * (double)clock() / CLOCKS_PER_SEC; }

static ssk_status describe(collection *all, char **paths, int count) {
    double spent = 0, kept = 0;
    if (!(all->shapes = NEW(shape, count)) || !(all->sides = NEW(shape_sides, count)))
        return SSK_NO_MEMORY;
    for (int i = 0; i < count; i++) {
        shape *next = all->shapes + all->count;
        if ((paths ? shape_parse(paths[i], next)
                   : generate_shape(FIRST_FAMILY + i / MEMBERS, random_seeded((uint64_t)i), next)) != SSK_OK)
            continue;
        double start = milliseconds();
        TRY(sides_of_shape(all->describer, next, all->sides + all->count));
        spent += milliseconds() - start;
        kept += all->sides[all->count++].count;
    }
    printf("%d shapes, each with %.1f sides in %.1f ms\n", all->count, kept / all->count, spent / all->count);
    return SSK_OK;
}

/* The number of shapes that score higher than the scan's own. */
static ssk_status rank_scan(const collection *all, int own, bool flawed, random_stream random, int *rank) {
    sensor_setup setup = flawed ? sensor_draw_setup(&random)
                                : (sensor_setup){.flaws.noise = 0.5F, .pixels = 100, .distance = 20};
    vector3 toward = {0}, guess = {0};
    for (int a = 0; a < 3; a++) {
        toward = vector3_step(toward, unit_axes[a], random_normal(&random));
        guess = vector3_step(guess, unit_axes[a], 0.2 * random_normal(&random));
    }
    shape cloud = {0};
    scan_queries queries;
    ssk_status status = sensor_scan(all->shapes + own, toward, &setup, random, &cloud);
    if (status == SSK_OK)
        status = sides_of_scan(all->describer, &cloud, vector3_add(vector3_unit(toward), guess), &queries);
    shape_free(&cloud);
    TRY(status);
    float to_beat = sides_match(all->sides + own, &queries).score;
    *rank = queries.count ? 0 : all->count;
    for (int i = 0; i < all->count; i++)
        *rank += sides_match(all->sides + i, &queries).score > to_beat;
    return SSK_OK;
}

static ssk_status report(const collection *all, int scans, bool flawed) {
    static const int firsts[] = {1, 10, 50};
    int found[COUNT_OF(firsts)] = {0}, rank;
    for (int i = 0; i < scans; i++) {
        TRY(rank_scan(all, (int)((int64_t)i * all->count / scans), flawed, random_seeded((uint64_t)i),
                      &rank));
        for (size_t f = 0; f < COUNT_OF(firsts); f++)
            found[f] += rank < firsts[f];
    }
    printf("%-10s", flawed ? "all flaws" : "noise");
    for (size_t f = 0; f < COUNT_OF(firsts); f++)
        printf("  first %d: %.1f%%", firsts[f], 100.0 * found[f] / scans);
    puts("");
    return SSK_OK;
}

static ssk_status run(collection *all, int count, char **arguments) {
    int scans = count > 2 ? (int)strtol(arguments[2], NULL, 10) : 0;
    if (scans < 1)
        return FAIL(SSK_INVALID, "usage: bench/sides MODEL SCANS [FILE]...");
    neural_model *model;
    TRY(model_load(arguments[1], &model));
    ssk_status status = side_describer_create(model, SSK_PRECISION_AUTO, &all->describer);
    model_release(model);
    TRY(status);
    TRY(count > 3 ? describe(all, arguments + 3, count - 3) : describe(all, NULL, GENERATED));
    if (!all->count)
        return FAIL(SSK_DAMAGED, "no file can be read");
    TRY(report(all, scans, false));
    return report(all, scans, true);
}

int main(int count, char **arguments) {
    static collection all;
    if (run(&all, count, arguments) == SSK_OK)
        return 0;
    fprintf(stderr, "%s\n", error_message());
    return 1;
}
