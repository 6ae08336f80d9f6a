#include "geometry/diameter.h"

#include "base/memory.h"

enum { GRID = 8, CELLS = 6 * GRID * GRID, MOST_SWEEPS = 4 };

typedef struct {
    vector3 at;    /* from the centre */
    double radius; /* squared until they are sorted */
} outpost;

/* Which cell of a cube's faces a direction passes through. */
static int cell_of(vector3 direction) {
    double along[3] = {direction.x, direction.y, direction.z};
    int axis = fabs(along[1]) > fabs(along[0]);
    axis = fabs(along[2]) > fabs(along[axis]) ? 2 : axis;
    if (along[axis] == 0)
        return 0;
    double scale = (GRID / 2.0 - 0.001) / fabs(along[axis]);
    int row = (int)(along[(axis + 1) % 3] * scale + GRID / 2.0);
    int column = (int)(along[(axis + 2) % 3] * scale + GRID / 2.0);
    return ((2 * axis + (along[axis] < 0)) * GRID + row) * GRID + column;
}

static int by_falling_radius(const void *left, const void *right) {
    const outpost *a = left, *b = right;
    return (a->radius < b->radius) - (a->radius > b->radius);
}

/* The outermost vertex in each direction, the farthest first. */
static int find_outposts(const shape *source, vector3 centre, outpost outposts[CELLS]) {
    for (size_t v = 0; v < source->vertex_count; v++) {
        vector3 at = vector3_sub(vector3_load(source->vertices[v]), centre);
        outpost *kept = &outposts[source->vertex_count <= CELLS ? (int)v : cell_of(at)];
        if (vector3_dot(at, at) > kept->radius)
            *kept = (outpost){at, vector3_dot(at, at)};
    }
    int count = 0;
    for (int cell = 0; cell < CELLS; cell++)
        if (outposts[cell].radius > 0)
            outposts[count++] = (outpost){outposts[cell].at, sqrt(outposts[cell].radius)};
    qsort(outposts, (size_t)count, sizeof *outposts, by_falling_radius);
    return count;
}

/* Moves `end` to the vertex farthest from it, and returns how far that is. */
static double cross_over(const shape *source, vector3 *end) {
    vector3 start = *end;
    double square = 0;
    for (size_t v = 0; v < source->vertex_count; v++) {
        vector3 gap = vector3_sub(vector3_load(source->vertices[v]), start);
        if (vector3_dot(gap, gap) > square) {
            square = vector3_dot(gap, gap);
            *end = vector3_load(source->vertices[v]);
        }
    }
    return sqrt(square);
}

double shape_diameter(const shape *source) {
    float low[3], high[3];
    shape_bounds(source, low, high);
    vector3 centre = vector3_scale(vector3_add(vector3_load(low), vector3_load(high)), 0.5), end = centre;
    outpost outposts[CELLS] = {0};
    int count = find_outposts(source, centre, outposts);
    double longest = 0;
    for (int i = 0; i < count; i++)
        for (int j = i + 1; j < count && outposts[i].radius + outposts[j].radius > longest; j++) {
            vector3 gap = vector3_sub(outposts[i].at, outposts[j].at);
            if (vector3_dot(gap, gap) > longest * longest) {
                longest = vector3_length(gap);
                end = vector3_add(centre, outposts[i].at);
            }
        }
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        double reached = cross_over(source, &end);
        if (sweep > 0 && reached <= longest)
            break;
        longest = MAX(longest, reached);
    }
    return longest;
}
