#include "scan/discs.h"

#include "base/memory.h"
#include "simd.h"

#include <string.h>

/* The key counts a gap across the disc twice, so that a point near an edge keeps to its own face. */
void discs_add(disc_set *set, vector3 place, vector3 normal) {
    int i = set->count++;
    float *key = set->keys[i];
    set->places[0][i] = (float)place.x;
    set->places[1][i] = (float)place.y;
    set->places[2][i] = (float)place.z;
    vector3_store(set->normals[i], normal);
    vector3_store(key, vector3_scale(place, -2));
    key[3] = (float)vector3_dot(place, place);
    vector3_store(key + 4, normal);
    key[7] = (float)-vector3_dot(place, normal);
}

void discs_copy(disc_set *set, const disc_set *from, int i) {
    int last = set->count++;
    for (int axis = 0; axis < 3; axis++)
        set->places[axis][last] = from->places[axis][i];
    memcpy(set->normals[last], from->normals[i], sizeof *set->normals);
    memcpy(set->keys[last], from->keys[i], sizeof *set->keys);
}

static void move_rows(float (*rows)[DISC_STRIDE], int count, const pose *by) {
    float m[3][3], shift[3];
    for (int axis = 0; axis < 3; axis++)
        vector3_store(m[axis], vector3_scale(by->turn[axis], by->scale));
    vector3_store(shift, by->shift);
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float x = rows[0][i], y = rows[1][i], z = rows[2][i];
        rows[0][i] = m[0][0] * x + m[0][1] * y + m[0][2] * z + shift[0];
        rows[1][i] = m[1][0] * x + m[1][1] * y + m[1][2] * z + shift[1];
        rows[2][i] = m[2][0] * x + m[2][1] * y + m[2][2] * z + shift[2];
    }
}

/* `outward` holds the discs' centres. */
static void measure_gaps(disc_pairs *p) {
    int count = p->count;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        float x = p->points[0][i] - p->outward[0][i], y = p->points[1][i] - p->outward[1][i],
              z = p->points[2][i] - p->outward[2][i];
        float across = p->across[i] = x * p->normals[0][i] + y * p->normals[1][i] + z * p->normals[2][i];
        x -= across * p->normals[0][i];
        y -= across * p->normals[1][i];
        z -= across * p->normals[2][i];
        float inverse = 1 / (p->along[i] = sqrtf(x * x + y * y + z * z + 1e-12F));
        p->outward[0][i] = x * inverse;
        p->outward[1][i] = y * inverse;
        p->outward[2][i] = z * inverse;
    }
}

void discs_pair(placed_discs points, placed_discs discs, disc_pairs *pairs) {
    const disc_set *set = discs.set;
    int count = pairs->count = MIN(points.count, points.set->count), total = MIN(discs.count, set->count);
    pairs->radius = set->radius * sqrtf((float)set->count / (float)total);
    for (int axis = 0; axis < 3; axis++)
        memcpy(pairs->points[axis], points.set->places[axis], (size_t)count * sizeof(float));
    if (points.placing)
        move_rows(pairs->points, count, points.placing);
    for (int axis = 0; axis < 3; axis++)
        memcpy(pairs->outward[axis], pairs->points[axis], (size_t)count * sizeof(float));
    if (discs.placing) {
        pose back = pose_inverse(discs.placing);
        move_rows(pairs->outward, count, &back);
    }
    simd.nearest_discs((const float *)pairs->outward, DISC_STRIDE, count, (const float *)set->keys, total,
                       pairs->nearest);
    for (int i = 0; i < count; i++) {
        int near = (int)pairs->nearest[i];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            pairs->outward[axis][i] = set->places[axis][near];
            pairs->normals[axis][i] = set->normals[near][axis];
        }
    }
    if (discs.placing) {
        pose turn = {.scale = 1};
        memcpy(turn.turn, discs.placing->turn, sizeof turn.turn);
        move_rows(pairs->outward, count, discs.placing);
        move_rows(pairs->normals, count, &turn);
        pairs->radius *= (float)discs.placing->scale;
    }
    measure_gaps(pairs);
}
