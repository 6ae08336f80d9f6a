/* Seeds are drawn in rounds, mostly from the rows that lie furthest from all earlier ones, since a group's
 * worst row sets its bound. One step of k-means follows. */
#include "vectors/cover.h"

#include "base/random.h"
#include "nn/op.h"
#include "vectors/codes.h"
#include "vectors/panels.h"

#include <omp.h>

enum { ROUNDS = 16, TILE_ROWS = 96, NO_GROUP = -1 };

typedef struct {
    const vector_set *set;
    const code_rows *rows;
    size_t count;
    int threads;
    int32_t *groups;
    float *cosines; /* of each row, with its group's centre */
    float *centres; /* [groups][width], of unit length */
    int32_t *next;  /* the groups as a list from 0, in which each follows the one that it was cut from */
    int group_count;
    panels packed;
    float *tiles; /* for each thread: rows, and then their scores */
} covering;

static bool is_vacant(const covering *c, size_t row) { return isnan(c->rows->scales[row]); }

static void read_direction(const covering *c, size_t row, float *vector) {
    int width = c->set->width;
    codes_decode(c->rows->codes + row * (size_t)width, 1, width, vector);
    nn_unit_row(vector, vector, width);
}

static size_t tile_floats(const covering *c) {
    return TILE_ROWS * ((size_t)c->set->width + PANELS_PART_STRIDE);
}

static void assign_tile(const covering *c, size_t first, int first_group) {
    size_t width = (size_t)c->set->width, count = MIN(TILE_ROWS, c->count - first);
    float *tile = c->tiles + omp_get_thread_num() * tile_floats(c), *scores = tile + TILE_ROWS * width;
    for (size_t r = 0; r < count; r++)
        read_direction(c, first + r, tile + r * width);
    for (int start = 0; start < c->packed.count; start += PANELS_PART) {
        panels part = panels_part(&c->packed, start);
        panels_score(&part, tile, (int)count, scores);
        for (size_t r = 0; r < count; r++) {
            const float *own = scores + r * panels_stride(part.count);
            for (int g = 0; g < part.count; g++)
                if (own[g] > c->cosines[first + r]) {
                    c->cosines[first + r] = own[g];
                    c->groups[first + r] = first_group + start + g;
                }
        }
    }
}

/* Moves each row to the nearest of the centres from `first_group` on, if that is nearer than its own. */
static void assign_rows(covering *c, int first_group) {
    panels_fill(&c->packed, c->centres + (size_t)first_group * c->set->width, c->group_count - first_group);
#pragma omp parallel for num_threads(c->threads) schedule(dynamic)
    for (size_t first = 0; first < c->count; first += TILE_ROWS)
        assign_tile(c, first, first_group);
}

static void forget_cosines(const covering *c) {
    for (size_t r = 0; r < c->count; r++)
        c->cosines[r] = is_vacant(c, r) ? INFINITY : -2;
}

static double need_of(const covering *c, size_t row) {
    double gap = MAX(1 - c->cosines[row], 0);
    return gap * gap;
}

static void add_seed(covering *c, size_t row) {
    int32_t seed = c->group_count++, parent = MAX(c->groups[row], 0);
    read_direction(c, row, c->centres + (size_t)seed * c->set->width);
    c->next[seed] = seed ? c->next[parent] : NO_GROUP;
    if (seed)
        c->next[parent] = seed;
}

/* One seed from each of `count` equal stretches of the rows' summed need. */
static void draw_seeds(covering *c, int count, random_stream *random) {
    double total = 0, sum = 0;
    for (size_t r = 0; r < c->count; r++)
        total += need_of(c, r);
    double mark = random_unit(random);
    for (size_t r = 0, drawn = 0; r < c->count && drawn < (size_t)count; r++)
        if ((sum += need_of(c, r)) * count > mark * total && need_of(c, r) > 0) {
            add_seed(c, r);
            mark = (double)++drawn + random_unit(random);
        }
}

static void move_centres(const covering *c) {
    size_t width = (size_t)c->set->width;
    memset(c->centres, 0, (size_t)c->group_count * width * sizeof(float));
    for (size_t r = 0; r < c->count; r++) {
        if (is_vacant(c, r))
            continue;
        read_direction(c, r, c->tiles);
        nn_add_scaled(c->centres + (size_t)c->groups[r] * width, c->tiles, width, 1);
    }
    for (float *centre = c->centres; centre < c->centres + (size_t)c->group_count * width; centre += width)
        nn_unit_row(centre, centre, c->set->width);
}

static void cover(covering *c, int most_groups) {
    random_stream random = random_seeded(0);
    for (size_t r = 0; r < c->count; r++)
        c->groups[r] = NO_GROUP;
    forget_cosines(c);
    for (int round = 1; round <= ROUNDS; round++) {
        int first = c->group_count;
        draw_seeds(c, most_groups * round / ROUNDS - first, &random);
        assign_rows(c, first);
    }
    move_centres(c);
    forget_cosines(c);
    assign_rows(c, 0);
    /* The list's links become places in it. */
    for (int32_t group = 0, place = 0; place < c->group_count; place++) {
        int32_t following = c->next[group];
        c->next[group] = place;
        group = following;
    }
    for (size_t r = 0; r < c->count; r++)
        c->groups[r] = is_vacant(c, r) ? most_groups : c->next[c->groups[r]];
}

ssk_status cover_rows(const vector_set *set, const code_rows *rows, size_t count, int most_groups,
                      int threads, int32_t *groups) {
    covering c = {.set = set,
                  .rows = rows,
                  .count = count,
                  .threads = threads,
                  .groups = groups,
                  .cosines = NEW(float, count),
                  .centres = NEW(float, (size_t)most_groups *(size_t)set->width),
                  .next = NEW(int32_t, most_groups),
                  .packed = panels_create(most_groups, set->width)};
    c.tiles = memory_aligned((size_t)threads * tile_floats(&c) * sizeof(float));
    bool has_room = c.cosines && c.centres && c.next && c.packed.floats && c.tiles;
    if (has_room)
        cover(&c, most_groups);
    free(c.cosines);
    free(c.centres);
    free(c.next);
    free(c.packed.floats);
    free(c.tiles);
    return has_room ? SSK_OK : SSK_NO_MEMORY;
}
