#include "photos/subject.h"

#include "base/memory.h"
#include "base/random.h"
#include "geometry/moments.h"
#include "geometry/simplify.h"
#include "sample/patches.h"
#include "sides/canvas.h"

#include <string.h>

enum { MOST_TRIANGLES = 20000, MOST_NEIGHBOURS = 64, TUMBLES = 160 };

static const double crease = 0.82; /* the cosine below which two faces meet in an edge */

static size_t corner_count(const subject *self) { return 3 * (size_t)self->facets.count; }
static size_t place_of(const subject *self, size_t corner, int axis) {
    return (corner % 3 * 3 + (size_t)axis) * (size_t)self->facets.count + corner / 3;
}

static vector3 corner_at(const subject *self, size_t corner) {
    const float *all = self->facets.corners;
    return (vector3){all[place_of(self, corner, 0)], all[place_of(self, corner, 1)],
                     all[place_of(self, corner, 2)]};
}

/* Takes the mass to lie in the surface, which an open mesh has too. */
static ssk_status take_corners(const shape *mesh, subject *made) {
    double area = 0, radius = 0;
    for (size_t t = 0; t < mesh->triangle_count; t++)
        area += vector3_length(shape_normal(mesh, t));
    if (!(area > 0))
        return SSK_OK;
    principal_frame frame = principal_frame_of(mesh, shape_corner(mesh, 0, 0));
    vector3 centre = frame.centre;
    size_t corners = 3 * mesh->triangle_count;
    for (size_t i = 0; i < corners; i++)
        radius = fmax(radius, vector3_length(vector3_sub(shape_corner(mesh, i / 3, (int)(i % 3)), centre)));
    for (int a = 0; a < 3; a++)
        made->proportions[a] = (float)(sqrt(fmax(frame_covariance(&frame, a, a), 0)) / radius);
    made->proportions[3] = (float)(sqrt(area) / 8 / radius);
    made->facets =
        (simd_facets){NEW(float, 3 * corners), NEW(uint8_t, 3 * corners), (int)mesh->triangle_count};
    if (!made->facets.corners || !made->facets.normals)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < corners; i++) {
        float p[3];
        vector3_store(
            p, vector3_scale(vector3_sub(shape_corner(mesh, i / 3, (int)(i % 3)), centre), 1 / radius));
        for (int a = 0; a < 3; a++)
            made->facets.corners[place_of(made, i, a)] = p[a];
    }
    return SSK_OK;
}

typedef struct {
    uint64_t cell; /* corners in one cell are one vertex */
    uint32_t corner;
    float angle;
    vector3 normal; /* of its triangle */
} wedge;

static int by_cell(const void *a, const void *b) {
    const wedge *first = a, *second = b;
    return first->cell != second->cell ? (first->cell > second->cell ? 1 : -1)
                                       : (first->corner > second->corner) - (first->corner < second->corner);
}

static wedge wedge_at(const subject *self, size_t corner) {
    size_t first = corner - corner % 3;
    vector3 p = corner_at(self, corner), next = vector3_sub(corner_at(self, first + (corner + 1) % 3), p),
            last = vector3_sub(corner_at(self, first + (corner + 2) % 3), p),
            normal = vector3_cross(next, last);
    uint64_t cell = 0;
    for (int a = 0; a < 3; a++)
        cell = cell << 16 | (uint64_t)((vector3_dot(p, unit_axes[a]) + 1.01) * 8191);
    return (wedge){cell, (uint32_t)corner,
                   atan2f((float)vector3_length(normal), (float)vector3_dot(next, last)),
                   vector3_unit(normal)};
}

/* Faces may be wound either way. */
static void smooth_vertex(subject *made, const wedge *wedges, size_t count) {
    for (const wedge *own = wedges; own < wedges + count; own++) {
        vector3 sum = vector3_scale(own->normal, 1e-3);
        for (size_t i = 0; i < count; i += divide_up(count, MOST_NEIGHBOURS)) {
            double cosine = vector3_dot(own->normal, wedges[i].normal);
            if (fabs(cosine) > crease)
                sum = vector3_step(sum, wedges[i].normal, copysign(wedges[i].angle, cosine));
        }
        sum = vector3_unit(sum);
        for (int a = 0; a < 3; a++)
            made->facets.normals[place_of(made, own->corner, a)] =
                (uint8_t)(127.49 * vector3_dot(sum, unit_axes[a]) + 128);
    }
}

static int farthest_along(const float *const axes[3], int count, vector3 direction, float *reach) {
    float x = (float)direction.x, y = (float)direction.y, z = (float)direction.z, most = -INFINITY;
    int farthest = 0;
    for (int i = 0; i < count; i++) {
        float along = x * axes[0][i] + y * axes[1][i] + z * axes[2][i];
        farthest = along > most ? i : farthest;
        most = MAX(along, most);
    }
    *reach = most;
    return farthest;
}

static vector3 any_direction(random_stream *random) {
    float z = random_between(random, -1, 1), turn = random_between(random, 0, 2 * (float)M_PI);
    return (vector3){sqrtf(1 - z * z) * cosf(turn), sqrtf(1 - z * z) * sinf(turn), z};
}

static void find_tips(subject *made, const float *const vertices[3], int count) {
    int found[SUBJECT_TIPS] = {0};
    random_stream random = random_seeded(0);
    for (int attempt = 0; attempt < SUBJECT_TIPS; attempt++) {
        float reach;
        int tip = farthest_along(vertices, count, any_direction(&random), &reach), known = 0;
        while (known < made->tip_count && found[known] != tip)
            known++;
        found[known] = tip;
        for (int a = 0; a < 3; a++)
            made->tips[a][known] = vertices[a][tip];
        made->tip_count = MAX(made->tip_count, known + 1);
    }
}

/* `wedges` has room for each corner, and `columns` for three numbers of each. */
static void join_corners(subject *made, wedge *wedges, float *columns) {
    size_t count = corner_count(made), vertex_count = 0;
    for (size_t i = 0; i < count; i++)
        wedges[i] = wedge_at(made, i);
    qsort(wedges, count, sizeof *wedges, by_cell);
    for (size_t first = 0, end = 0; first < count; first = end, vertex_count++) {
        while (end < count && wedges[end].cell == wedges[first].cell)
            end++;
        smooth_vertex(made, wedges + first, end - first);
        for (int a = 0; a < 3; a++)
            columns[(size_t)a * count + vertex_count] =
                made->facets.corners[place_of(made, wedges[first].corner, a)];
    }
    find_tips(made, (const float *[]){columns, columns + count, columns + 2 * count}, (int)vertex_count);
}

float subject_reach(const subject *self, vector3 direction) {
    float x = (float)direction.x, y = (float)direction.y, z = (float)direction.z, most = 0;
#pragma omp simd reduction(max : most)
    for (int i = 0; i < self->tip_count; i++) {
        float along = x * self->tips[0][i] + y * self->tips[1][i] + z * self->tips[2][i];
        most = MAX(along, most);
    }
    return most;
}

/* It rocks less and less, and keeps each move that lowers its centre. A gentle start leaves it standing on a
 * small face, as a hand might. */
static vector3 throw_down(const subject *self, random_stream *random) {
    vector3 down = any_direction(random);
    float height = subject_reach(self, down), rocking = random_between(random, 0.15F, 1);
    for (int i = 0; i < TUMBLES; i++, rocking *= 0.975F) {
        vector3 tried = vector3_unit(vector3_step(down, any_direction(random), rocking));
        float reach = subject_reach(self, tried);
        down = reach < height ? tried : down;
        height = fminf(reach, height);
    }
    return down;
}

static ssk_status prepare_mesh(const shape *mesh, subject *made) {
    TRY(take_corners(mesh, made));
    if (!made->facets.count)
        return SSK_OK;
    wedge *wedges = NEW(wedge, corner_count(made));
    float *columns = NEW(float, 3 * corner_count(made));
    ssk_status status = wedges && columns ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK)
        join_corners(made, wedges, columns);
    free(wedges);
    free(columns);
    random_stream random = random_seeded(1);
    for (int i = 0; i < SUBJECT_RESTS; i++)
        vector3_store(made->downs[i], throw_down(made, &random));
    return status;
}

static ssk_status prepare_cloud(const shape *cloud, subject *made) {
    bounding_ball ball = ball_around(cloud);
    shape normalised = {0}, patches = {0};
    point_pool pool = {0};
    ssk_status status = SSK_OK;
    for (size_t v = 0; status == SSK_OK && v < cloud->vertex_count; v++)
        status = shape_add_vertex(
            &normalised,
            vector3_scale(vector3_sub(vector3_load(cloud->vertices[v]), ball.centre), 1 / ball.radius));
    if (status == SSK_OK)
        status = patches_build(&normalised, &pool, &patches);
    if (status == SSK_OK)
        status = prepare_mesh(&patches, made);
    pool_free(&pool);
    shape_free(&normalised);
    shape_free(&patches);
    return status;
}

ssk_status subject_prepare(const shape *whole, subject *made) {
    *made = (subject){0};
    shape simpler = {0};
    bool heavy = whole->triangle_count > MOST_TRIANGLES;
    ssk_status status = heavy ? shape_simplify(whole, MOST_TRIANGLES, &simpler) : SSK_OK;
    const shape *drawn = heavy ? &simpler : whole;
    if (status == SSK_OK)
        status = drawn->triangle_count ? prepare_mesh(drawn, made) : prepare_cloud(drawn, made);
    shape_free(&simpler);
    return status;
}

void subject_free(subject *unused) {
    free(unused->facets.corners);
    free(unused->facets.normals);
    unused->facets = (simd_facets){0};
}
