#include "sides/picture.h"

#include "base/memory.h"

enum { SIZE = SIDE_PICTURE_SIZE, LEAST_FACETS = 4, MOST_SPLITS = 8 };

static const float steepest = 4;        /* a larger step between pixels is an edge, not a slope */
static const float largest_area = 2.2F; /* sensors miss steep faces, so these may not count in full */
static const double reach = 2.3;        /* from the picture's middle to its edge, in deviations */
static const double widening = 0.5;     /* 0 keeps a surface's proportions; 1 makes every one square */
static const float half_height = 0.3F;  /* of the picture's half-width: the height that gives half of white */

/* False at an edge on both sides. */
static bool find_slope(float before, float here, float after, float *slope) {
    bool back = fabsf(here - before) < steepest, forth = fabsf(after - here) < steepest;
    *slope = back && forth ? (after - before) / 2 : back ? here - before : forth ? after - here : 0;
    return back || forth;
}

/* Returns the sum of their normals, each as long as its area. */
static vector3 list_facets(const relief *source, seen_surface *made) {
    const float(*heights)[RELIEF_STRIDE] = source->heights;
    vector3 normal = {0, 0, 1e-3};
    made->count = 0;
    for (int y = 1; y <= RELIEF_SIDE; y++)
        for (int x = 1; x <= RELIEF_SIDE; x++) {
            float here = heights[y][x], right, down;
            if (here == RELIEF_EMPTY)
                continue;
            bool known = find_slope(heights[y][x - 1], here, heights[y][x + 1], &right);
            known &= find_slope(heights[y - 1][x], here, heights[y + 1][x], &down);
            float whole = sqrtf(1 + right * right + down * down), area = MIN(whole, largest_area);
            made->facets[made->count++] = (facet){{(float)x, (float)y, here}, {right, down}, area};
            normal = vector3_step(normal, (vector3){-right, -down, 1}, (known ? 1 : 0.25F) * area / whole);
        }
    return normal;
}

static void turn_axes(const vector3 axes[3], double turn, vector3 turned[3]) {
    vector3 first = vector3_step(vector3_scale(axes[0], cos(turn)), axes[1], sin(turn));
    turned[1] = vector3_cross(axes[2], first);
    turned[0] = first;
    turned[2] = axes[2];
}

/* Turns the axes onto the longer one, with its heavier tail on the positive side. */
static void find_axes(seen_surface *made, double area) {
    double xx = 0, xy = 0, yy = 0;
    vector3 tail = {0};
    for (const facet *each = made->facets; each < made->facets + made->count; each++) {
        vector3 offset = vector3_sub(vector3_load(each->at), made->centre);
        double x = vector3_dot(offset, made->axes[0]), y = vector3_dot(offset, made->axes[1]);
        xx += each->area * x * x;
        xy += each->area * x * y;
        yy += each->area * y * y;
        tail = vector3_step(tail, offset, each->area * (x * x + y * y));
    }
    turn_axes(made->axes, atan2(2 * xy, xx - yy) / 2, made->axes);
    if (vector3_dot(tail, vector3_add(made->axes[0], made->axes[1])) < 0)
        turn_axes(made->axes, M_PI, made->axes);
    double mean = (xx + yy) / 2, apart = hypot((xx - yy) / 2, xy), of_a_pixel = 1.0 / 12;
    made->spreads[0] = sqrt((mean + apart) / area + of_a_pixel);
    made->spreads[1] = sqrt((mean - apart) / area + of_a_pixel);
}

void surface_of_relief(const relief *source, seen_surface *made) {
    made->placing = source->placing;
    canvas_axes(list_facets(source, made), made->axes);
    made->centre = (vector3){0};
    made->spreads[0] = made->spreads[1] = 1;
    if (made->count < LEAST_FACETS) {
        made->count = 0;
        return;
    }
    double area = 0;
    for (const facet *each = made->facets; each < made->facets + made->count; each++) {
        made->centre = vector3_step(made->centre, vector3_load(each->at), each->area);
        area += each->area;
    }
    made->centre = vector3_scale(made->centre, 1 / area);
    find_axes(made, area);
}

int picture_turns(const seen_surface *surface, double turns[PICTURE_MOST_TURNS]) {
    double proportion = surface->spreads[0] / surface->spreads[1];
    int each_way = proportion > 1.8 ? 1 : proportion > 1.35 ? 3 : 6;
    double step = (each_way == 3 ? 18 : 30) * M_PI / 180;
    for (int i = 0; i < 2 * each_way; i++) {
        int steps = (i / 2 + 1) / 2 * (i / 2 % 2 ? 1 : -1);
        turns[i] = steps * step + i % 2 * M_PI;
    }
    return 2 * each_way;
}

pose picture_frame(const seen_surface *surface, double turn) {
    pose frame = {.scale = 1 / hypot(surface->spreads[0], surface->spreads[1])};
    turn_axes(surface->axes, turn, frame.turn);
    frame.shift = vector3_scale(pose_apply(&frame, surface->centre), -1);
    return pose_then(&surface->placing, &frame);
}

/* Sums of area, and of area times height, with a border of one pixel. */
typedef float picture_sums[SIZE + 2][SIZE + 2][2];

static void spread_over_pixels(picture_sums sums, float x, float y, float height, float area) {
    if (!(x >= 0 && x < SIZE + 1 && y >= 0 && y < SIZE + 1))
        return;
    int column = (int)x, row = (int)y;
    float right = x - (float)column, below = (y - (float)row) * area;
    float shares[4] = {1 - right, (1 - right) * height, right, right * height};
    float *upper = sums[row][0] + 2 * (size_t)column, *lower = sums[row + 1][0] + 2 * (size_t)column;
    for (int i = 0; i < 4; i++)
        upper[i] += (area - below) * shares[i];
    for (int i = 0; i < 4; i++)
        lower[i] += below * shares[i];
}

/* A facet that is larger than a pixel is split, so that it leaves no gaps. */
static void add_facet(picture_sums sums, const facet *piece, float rows[3][4], float area_scale) {
    float at[3], edges[2][3];
    int splits[2];
    for (int a = 0; a < 3; a++) {
        at[a] =
            rows[a][0] * piece->at[0] + rows[a][1] * piece->at[1] + rows[a][2] * piece->at[2] + rows[a][3];
        for (int e = 0; e < 2; e++)
            edges[e][a] = rows[a][e] + rows[a][2] * piece->slope[e];
    }
    for (int e = 0; e < 2; e++)
        splits[e] = MIN(1 + (int)(0.9F * MAX(fabsf(edges[e][0]), fabsf(edges[e][1]))), MOST_SPLITS);
    if (splits[0] + splits[1] == 2) {
        spread_over_pixels(sums, at[0], at[1], at[2], piece->area * area_scale);
        return;
    }
    float area = piece->area * area_scale / (float)(splits[0] * splits[1]);
    for (int i = 0; i < splits[0]; i++)
        for (int j = 0; j < splits[1]; j++) {
            float u = ((float)i + 0.5F) / (float)splits[0] - 0.5F,
                  v = ((float)j + 0.5F) / (float)splits[1] - 0.5F;
            spread_over_pixels(sums, at[0] + u * edges[0][0] + v * edges[1][0],
                               at[1] + u * edges[0][1] + v * edges[1][1],
                               at[2] + u * edges[0][2] + v * edges[1][2], area);
        }
}

static void develop(picture_sums sums, uint8_t *picture) {
    for (int y = 1; y <= SIZE; y++)
        for (int x = 1; x <= SIZE; x++, picture += 3) {
            float area = sums[y][x][0], raised = sums[y][x][1], cover = 255 * MIN(area, 1);
            float height = cover * raised / (fabsf(raised) + half_height * area + 1e-9F);
            picture[0] = (uint8_t)(cover + 0.5F);
            picture[1] = (uint8_t)(MAX(height, 0) + 0.5F);
            picture[2] = (uint8_t)(MAX(-height, 0) + 0.5F);
        }
}

void picture_draw(const seen_surface *surface, double turn, uint8_t picture[PICTURE_BYTES]) {
    vector3 axes[3];
    turn_axes(surface->axes, turn, axes);
    const double *spreads = surface->spreads;
    double along = hypot(spreads[0] * cos(turn), spreads[1] * sin(turn)),
           across = hypot(spreads[0] * sin(turn), spreads[1] * cos(turn)), longer = MAX(along, across);
    double halves[] = {reach * longer * pow(along / longer, widening),
                       reach * longer * pow(across / longer, widening)};
    double scales[] = {SIZE / 2.0 / halves[0], SIZE / 2.0 / halves[1], 1 / MIN(halves[0], halves[1])};
    float rows[3][4];
    for (int a = 0; a < 3; a++) {
        vector3_store(rows[a], vector3_scale(axes[a], scales[a]));
        rows[a][3] =
            (float)((a < 2 ? (SIZE + 1) / 2.0 : 0) - scales[a] * vector3_dot(axes[a], surface->centre));
    }
    picture_sums sums = {0};
    for (int i = 0; i < surface->count; i++)
        add_facet(sums, surface->facets + i, rows, (float)(scales[0] * scales[1]));
    develop(sums, picture);
}
