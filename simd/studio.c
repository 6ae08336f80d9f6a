/* Pictures that pass for photos. Triangles leave a height and a smooth normal in each fine pixel. Light,
 * shadows and the darkness of hollows then come from those planes alone, and colour is put in last, at the
 * picture's own size. */
#include "studio.h"

#include "vector.h"

enum { SIDE = STUDIO_SIDE, FINE = STUDIO_FINE, REACH = STUDIO_REACH, MARGIN = 16 };
_Static_assert(SIDE % LANES == 0 && REACH % LANES == 0, "rows are whole vectors");

#define EACH_COLUMN(x, width) for (int(x) = 0; (x) < (width); (x) += LANES)
#define EACH_AXIS(a)                                                                                         \
    UNROLL                                                                                                   \
    for (int(a) = 0; (a) < 3; (a)++)

INLINE vf get(const float *from) { return v_load(from, LANES); }
INLINE void put(float *to, vf x) { v_store(to, x, LANES); }
INLINE vf times(vf x, float factor) { return v_mul(x, v_set(factor)); }
INLINE vf within(vf x, float low, float high) { return v_min(v_max(x, v_set(low)), v_set(high)); }
INLINE vf blend(vf from, vf to, vf share) { return v_fma(v_sub(to, from), share, from); }
INLINE vf columns_from(int x) { return v_add(v_set((float)x), v_iota()); }
INLINE vf dot(const float a[3], const vf b[3]) {
    return v_fma(v_set(a[0]), b[0], v_fma(v_set(a[1]), b[1], times(b[2], a[2])));
}
INLINE vf on_plane(const float row[3], vf x, int y) {
    return v_fma(v_set(row[0]), x, v_set(row[1] * (float)y + row[2]));
}

INLINE void normalise(vf n[3]) {
    vf square = v_fma(n[0], n[0], v_fma(n[1], n[1], v_fma(n[2], n[2], v_set(1e-6F))));
    vf shrink = v_div(v_set(1), v_sqrt(square));
    EACH_AXIS(a)
        n[a] = v_mul(n[a], shrink);
}

INLINE float *height_at(simd_film *film, int x, int y) { return &film->heights[REACH + y][REACH + x]; }
INLINE float *normal_at(simd_film *film, int axis, int x, int y) {
    return &film->normals[axis][1 + y][MARGIN + x];
}

/* ---- Heights and normals ---- */

static void find_desk(const studio_camera *camera, float plane[3]) {
    float facing = camera->up[2] + camera->drop * camera->convergence;
    plane[0] = -camera->up[0] / facing;
    plane[1] = -camera->up[1] / facing;
    plane[2] =
        -camera->drop * camera->scale / facing - plane[0] * camera->centre[0] - plane[1] * camera->centre[1];
}

static void draw_desk(const studio_camera *camera, simd_film *film) {
    float plane[3];
    find_desk(camera, plane);
    for (int y = -REACH; y < FINE + REACH; y++)
        EACH_COLUMN(x, STUDIO_PADDED)
            put(height_at(film, x - REACH, y), on_plane(plane, columns_from(x - REACH), y));
    for (int a = 0; a < 3; a++)
        for (int y = -1; y <= FINE; y++)
            EACH_COLUMN(x, FINE + 2 * MARGIN)
                put(normal_at(film, a, x - MARGIN, y), v_set(camera->up[a]));
}

/* A triangle's box, its first corner, the slopes of the other corners' weights, and for the height and each
 * axis of the normal: the value at the first corner, and the changes to the others. */
enum { LEFT, RIGHT, TOP, BOTTOM, X, Y, U_BY_X, U_BY_Y, V_BY_X, V_BY_Y, VALUES, FIELDS = VALUES + 12 };

/* Returns a bit for each triangle that may cover a pixel's centre. */
INLINE unsigned set_up(const simd_facets *facets, const studio_camera *camera, int first, int left,
                       float fields[FIELDS][LANES]) {
    vf p[3][3], f[FIELDS];
    size_t count = (size_t)facets->count;
    EACH_AXIS(c) {
        vf given[3];
        EACH_AXIS(a)
            given[a] = v_load(facets->corners + (size_t)(3 * c + a) * count + first, left);
        vf zoom = v_div(v_set(camera->scale),
                        v_fma(dot(camera->axes[2], given), v_set(-camera->convergence), v_set(1)));
        EACH_AXIS(a)
            p[c][a] = v_fma(dot(camera->axes[a], given), zoom, v_set(a < 2 ? camera->centre[a] : 0));
    }
    UNROLL
    for (int a = 0; a < 2; a++) {
        vf low = v_min(p[0][a], v_min(p[1][a], p[2][a])), high = v_max(p[0][a], v_max(p[1][a], p[2][a]));
        f[LEFT + 2 * a] = within(v_add(v_floor(low), v_set(1)), 0, FINE);
        f[RIGHT + 2 * a] = within(v_add(v_floor(high), v_set(1)), 0, FINE);
        f[X + a] = p[0][a];
    }
    vf ux = v_sub(p[1][0], f[X]), uy = v_sub(p[1][1], f[Y]), vx = v_sub(p[2][0], f[X]),
       vy = v_sub(p[2][1], f[Y]), area = v_sub(v_mul(ux, vy), v_mul(vx, uy));
    unsigned live = v_bits(v_less(f[LEFT], f[RIGHT])) & v_bits(v_less(f[TOP], f[BOTTOM])) &
                    v_bits(v_less(v_set(1e-3F), v_abs(area)));
    if (!live)
        return 0;
    f[U_BY_X] = v_div(vy, area);
    f[U_BY_Y] = v_div(times(vx, -1), area);
    f[V_BY_X] = v_div(times(uy, -1), area);
    f[V_BY_Y] = v_div(ux, area);
    vf side = v_select(v_less(area, v_zero()), v_set(1 / 127.5F), v_set(-1 / 127.5F));
    EACH_AXIS(c) {
        vf normal[3];
        EACH_AXIS(a)
            normal[a] = v_sub(v_load_as(facets->normals, (size_t)(3 * c + a) * count + first, SIMD_U8, left),
                              v_set(127.5F));
        f[VALUES + c] = p[c][2];
        EACH_AXIS(a)
            f[VALUES + 3 + 3 * a + c] = v_mul(dot(camera->axes[a], normal), side);
    }
    UNROLL
    for (int i = VALUES; i < FIELDS; i += 3) {
        f[i + 1] = v_sub(f[i + 1], f[i]);
        f[i + 2] = v_sub(f[i + 2], f[i]);
    }
    for (int i = 0; i < FIELDS; i++)
        put(fields[i], f[i]);
    return live;
}

INLINE void draw_triangle(float fields[FIELDS][LANES], int lane, simd_film *film) {
#define FIELD(name) v_set(fields[name][lane])
#define VALUE(i)                                                                                             \
    v_fma(u, FIELD(VALUES + 3 * (i) + 1), v_fma(v, FIELD(VALUES + 3 * (i) + 2), FIELD(VALUES + 3 * (i))))
    int top = (int)fields[TOP][lane], bottom = (int)fields[BOTTOM][lane], right = (int)fields[RIGHT][lane];
    for (int x = (int)fields[LEFT][lane] / LANES * LANES; x < right; x += LANES) {
        vf across = v_sub(columns_from(x), FIELD(X)), down = v_sub(v_set((float)top), FIELD(Y));
        vf first_u = v_mul(across, FIELD(U_BY_X)), first_v = v_mul(across, FIELD(V_BY_X));
        for (int y = top; y < bottom; y++, down = v_add(down, v_set(1))) {
            vf u = v_fma(down, FIELD(U_BY_Y), first_u), v = v_fma(down, FIELD(V_BY_Y), first_v);
            vf inside = v_min(v_min(u, v), v_sub(v_set(1), v_add(u, v))), old = get(height_at(film, x, y));
            vf height = v_select(v_less(v_set(-1e-4F), inside), VALUE(0), old);
            vmask nearer = v_less(old, height);
            if (!v_bits(nearer))
                continue;
            put(height_at(film, x, y), v_max(old, height));
            EACH_AXIS(a)
                put(normal_at(film, a, x, y), v_select(nearer, VALUE(1 + a), get(normal_at(film, a, x, y))));
        }
    }
#undef VALUE
#undef FIELD
}

/* ---- Light ---- */

typedef struct {
    int offset;
    float x, y, length;
} placed_tap;

static void place_taps(const studio_tap *taps, int count, placed_tap *placed) {
    for (int i = 0; i < count; i++) {
        studio_tap tap = taps[i];
        REQUIRE((tap.x || tap.y) && max_int(max_int(tap.x, -tap.x), max_int(tap.y, -tap.y)) <= REACH);
        placed[i] = (placed_tap){tap.y * STUDIO_PADDED + tap.x, (float)tap.x, (float)tap.y,
                                 sqrtf((float)(tap.x * tap.x + tap.y * tap.y))};
    }
}

typedef struct {
    placed_tap hollows[STUDIO_HOLLOW_TAPS], shadows[STUDIO_LAMPS][STUDIO_SHADOW_TAPS];
} row_taps;

/* Each tap above the tangent plane hides some sky: the more, the steeper and the nearer it stands. */
INLINE vf openness(const float *here, const vf normal[3], const placed_tap *taps, float hollows) {
    vf hidden = v_zero();
    for (const placed_tap *tap = taps; tap < taps + STUDIO_HOLLOW_TAPS; tap++) {
        vf rise = v_sub(get(here + tap->offset), get(here));
        vf above = v_fma(normal[2], rise, v_fma(normal[0], v_set(tap->x), times(normal[1], tap->y)));
        vf square = v_fma(times(rise, 0.4F), rise, v_set(tap->length * tap->length));
        hidden = v_fma(v_relu(v_sub(above, v_set(0.12F * tap->length))), v_div(v_set(tap->length), square),
                       hidden);
    }
    return v_div(v_set(1), v_fma(hidden, v_set(hollows / STUDIO_HOLLOW_TAPS), v_set(1)));
}

INLINE vf unshadowed(const float *here, const studio_lamp *lamp, const placed_tap *taps, float thickness) {
    vf steepest = v_zero();
    for (const placed_tap *tap = taps; tap < taps + STUDIO_SHADOW_TAPS; tap++) {
        vf over = v_sub(v_sub(get(here + tap->offset), get(here)), v_set(lamp->slope * tap->length + 1.5F));
        steepest = v_max(steepest, times(v_min(over, v_sub(v_set(thickness), over)), 1 / tap->length));
    }
    return v_fma(v_min(times(steepest, lamp->hardness), v_set(1)), v_set(-lamp->darkness), v_set(1));
}

INLINE vf around(const float *here, int stride) {
    return v_add(v_add(get(here - 1), get(here + 1)), v_add(get(here - stride), get(here + stride)));
}

INLINE void light_vector(const studio_light *light, const row_taps *taps, const float desk[3], int x, int y,
                         simd_film *film, vf terms[STUDIO_TERMS]) {
    const float *here = height_at(film, x, y);
    vf normal[3], lit[STUDIO_LAMPS], column = columns_from(x);
    EACH_AXIS(a)
        normal[a] = get(normal_at(film, a, x, y));
    vf open = openness(here, normal, taps->hollows, light->hollows);
    vf crease = v_zero();
    EACH_AXIS(a) {
        vf neighbours = around(normal_at(film, a, x, y), FINE + 2 * MARGIN);
        vf change = v_fma(normal[a], v_set(-4), neighbours);
        crease = v_fma(change, change, crease);
        normal[a] = v_fma(neighbours, v_set(light->bevel), normal[a]);
    }
    normalise(normal);
    vf diffuse = v_relu(v_add(dot(light->sky, normal), v_set(light->ambient)));
    for (int i = 0; i < STUDIO_LAMPS; i++) {
        const studio_lamp *lamp = light->lamps + i;
        lit[i] = unshadowed(here, lamp, taps->shadows[i], light->thickness);
        diffuse = v_fma(v_relu(dot(lamp->toward, normal)), times(lit[i], lamp->strength), diffuse);
    }
    diffuse = v_mul(diffuse, open);
    vmask covered = v_less(v_add(on_plane(desk, column, y), v_set(0.05F)), get(here));
    for (int i = 0; i < STUDIO_TERMS; i++)
        terms[i] = v_zero();
    terms[STUDIO_OPEN] = v_set(1);
    terms[STUDIO_ON_DESK] = v_select(covered, v_zero(), diffuse);
    if (!v_bits(covered))
        return;

    /* The facets of a smooth surface have ridges too, but neither a crease nor a step. */
    vf ridge = v_sub(times(get(here), 4), around(here, STUDIO_PADDED));
    ridge = v_mul(within(ridge, -1, 1), v_min(v_fma(times(ridge, 0.02F), ridge, times(crease, 3)), v_set(1)));
    vf slant = within(v_sub(v_set(1), normal[2]), 0, 1);
    vf gloss = times(v_mul(slant, v_mul(slant, slant)), light->sheen);
    normal[0] = v_fma(v_sub(column, v_set(SIDE)), v_set(light->bulge[0]), normal[0]);
    normal[1] = v_add(normal[1], v_set((float)(y - SIDE) * light->bulge[1]));
    normalise(normal);
    for (int i = 0; i < STUDIO_GLINTS; i++) {
        const studio_glint *glint = light->glints + i;
        vf miss = v_min(v_sub(dot(glint->normal, normal), v_set(1)), v_zero());
        vf shine = v_exp(v_max(times(miss, glint->sharpness), v_set(-20)));
        gloss = v_fma(shine, times(i < STUDIO_LAMPS ? lit[i] : open, glint->strength), gloss);
    }
    gloss = v_fma(v_relu(ridge), v_set(0.06F * light->edges), gloss);
    terms[STUDIO_ON_PART] =
        v_select(covered, v_mul(diffuse, v_fma(ridge, v_set(light->edges), v_set(1))), v_zero());
    terms[STUDIO_GLOSS] = v_select(covered, v_mul(gloss, open), v_zero());
    terms[STUDIO_OPEN] = v_select(covered, open, v_set(1));
}

static void halve(float *restrict row, const float *restrict fine) {
    for (size_t x = 0; x < SIDE; x++)
        row[x] = 0.25F * (fine[2 * x] + fine[2 * x + 1]);
}

static void light_film(const simd_scene *scene, simd_film *film) {
    const studio_light *light = &scene->light;
    row_taps taps[2];
    float desk[3], sums[STUDIO_TERMS][FINE];
    find_desk(&scene->camera, desk);
    for (int odd = 0; odd < 2; odd++) {
        place_taps(light->hollow_taps[odd], STUDIO_HOLLOW_TAPS, taps[odd].hollows);
        for (int i = 0; i < STUDIO_LAMPS; i++)
            place_taps(light->lamps[i].taps[odd], STUDIO_SHADOW_TAPS, taps[odd].shadows[i]);
    }
    for (int y = 0; y < FINE; y++) {
        EACH_COLUMN(x, FINE) {
            vf terms[STUDIO_TERMS];
            light_vector(light, taps + y % 2, desk, x, y, film, terms);
            for (int i = 0; i < STUDIO_TERMS; i++)
                put(sums[i] + x, y % 2 ? v_add(get(sums[i] + x), terms[i]) : terms[i]);
        }
        for (int i = 0; y % 2 && i < STUDIO_TERMS; i++)
            halve(film->terms[i][y / 2], sums[i]);
    }
}

/* ---- Colour ---- */

/* Rises from -1 to 1 and falls back, in a period of 4. */
INLINE vf zigzag(vf x) {
    vf turns = times(x, 0.25F);
    return v_fma(v_abs(v_sub(v_sub(turns, v_floor(turns)), v_set(0.5F))), v_set(-4), v_set(1));
}

INLINE vf mark_cover(const studio_mark *mark, vf x, int y) {
    vf v = on_plane(mark->v, x, y), wave = zigzag(times(v, 5));
    vf u = v_fma(v_mul(wave, v_fma(wave, times(wave, -1), v_set(3))), v_set(mark->waver),
                 on_plane(mark->u, x, y));
    if (mark->period > 0)
        u = times(v_add(zigzag(times(u, 4 / mark->period)), v_set(1)), mark->period / 4);
    vf distance = mark->round ? v_fma(u, u, v_mul(v, v)) : v_max(v_abs(u), v_abs(v));
    return times(within(times(v_sub(v_set(1), distance), mark->sharpness), 0, 1), mark->opacity);
}

static void paint(const studio_finish *finish, studio_layer layer, studio_plane *colours) {
    for (const studio_mark *mark = finish->marks; mark < finish->marks + finish->mark_count; mark++)
        for (int y = 0; mark->layer == layer && y < SIDE; y++)
            EACH_COLUMN(x, SIDE) {
                vf cover = mark_cover(mark, columns_from(x), y);
                EACH_AXIS(c)
                    put(colours[c][y] + x, blend(get(colours[c][y] + x), v_set(mark->colour[c]), cover));
            }
}

static void flood(studio_plane *colours, const float colour[3]) {
    for (int c = 0; c < 3; c++)
        for (int y = 0; y < SIDE; y++)
            EACH_COLUMN(x, SIDE)
                put(colours[c][y] + x, v_set(colour[c]));
}

/* Mixes in `weight` of the pixels `gap` away, along both axes. The border repeats. `to` may be `from`. */
static void smooth(studio_plane to, studio_plane from, int gap, float weight) {
    float wide[SIDE][SIDE + 2 * MARGIN];
    vf own = v_set(1 - 2 * weight);
    for (int y = 0; y < SIDE; y++) {
        EACH_COLUMN(x, SIDE) {
            vf pair = v_add(get(from[max_int(y - gap, 0)] + x), get(from[min_int(y + gap, SIDE - 1)] + x));
            put(wide[y] + MARGIN + x, v_fma(get(from[y] + x), own, times(pair, weight)));
        }
        EACH_COLUMN(x, MARGIN) {
            put(wide[y] + x, v_set(wide[y][MARGIN]));
            put(wide[y] + MARGIN + SIDE + x, v_set(wide[y][MARGIN + SIDE - 1]));
        }
    }
    for (int y = 0; y < SIDE; y++)
        EACH_COLUMN(x, SIDE) {
            const float *here = wide[y] + MARGIN + x;
            put(to[y] + x, v_fma(get(here), own, times(v_add(get(here - gap), get(here + gap)), weight)));
        }
}

static void colour_film(const studio_finish *finish, simd_film *film) {
    studio_plane *desk = film->spare, *part = film->spare + 3, *terms = film->terms;
    flood(desk, finish->desk);
    flood(part, finish->part);
    paint(finish, STUDIO_DESK, desk);
    paint(finish, STUDIO_PART, part);
    float brightest = fmaxf(fmaxf(finish->part[0], finish->part[1]), fmaxf(finish->part[2], 1e-3F));
    const float falloff[3] = {finish->falloff[0], finish->falloff[1],
                              1 - (finish->falloff[0] + finish->falloff[1]) * SIDE / 2};
    for (int c = 0; c < 3; c++)
        for (int y = 0; y < SIDE; y++)
            EACH_COLUMN(x, SIDE) {
                /* Light that has bounced about in a hollow has the part's colour twice over. */
                vf hue = blend(v_set(finish->part[c] / brightest), v_set(1), get(terms[STUDIO_OPEN][y] + x));
                vf light = v_fma(v_mul(get(part[c][y] + x), hue), get(terms[STUDIO_ON_PART][y] + x),
                                 v_fma(get(desk[c][y] + x), get(terms[STUDIO_ON_DESK][y] + x),
                                       get(terms[STUDIO_GLOSS][y] + x)));
                put(film->colours[c][y] + x,
                    v_mul(light, times(on_plane(falloff, columns_from(x), y), finish->tint[c])));
            }
    paint(finish, STUDIO_FRONT, film->colours);
}

static void develop(const studio_finish *finish, studio_plane plane, const float *grain) {
    for (int y = 0; y < SIDE; y++)
        EACH_COLUMN(x, SIDE) {
            vf light = within(get(plane[y] + x), 0, 1);
            put(plane[y] + x, times(blend(v_sqrt(light), light, v_set(finish->curve)), 255));
        }
    for (int i = 0; i < 2; i++)
        if (finish->blurs[i] != 0)
            smooth(plane, plane, 1 + i, finish->blurs[i]);
    for (int y = 0; y < SIDE; y++, grain += SIDE)
        EACH_COLUMN(x, SIDE)
            put(plane[y] + x, within(v_fma(get(grain + x), v_set(finish->noise), get(plane[y] + x)), 0, 255));
}

static void photograph(const simd_facets *facets, const simd_scene *scene, simd_film *film) {
    REQUIRE(facets->count >= 0 && scene->camera.convergence < 1 && scene->camera.up[2] > 0);
    REQUIRE(scene->finish.mark_count <= STUDIO_MOST_MARKS);
    float fields[FIELDS][LANES];
    draw_desk(&scene->camera, film);
    EACH_VECTOR(first, left, facets->count)
        for (unsigned live = set_up(facets, &scene->camera, first, left, fields); live; live &= live - 1)
            draw_triangle(fields, __builtin_ctz(live), film);
    light_film(scene, film);
    colour_film(&scene->finish, film);
    for (int c = 0; c < 3; c++) {
        REQUIRE(scene->finish.grains[c] >= 0 && scene->finish.grains[c] < STUDIO_PIXELS);
        develop(&scene->finish, film->colours[c], film->grain + scene->finish.grains[c]);
    }
}

/* ---- Contrast ---- */

static void surroundings(studio_plane to, studio_plane from) {
    for (int gap = 1; gap <= 4; gap *= 2)
        smooth(to, gap == 1 ? from : to, gap, 0.25F);
}

static void even_contrast(simd_film *film, uint8_t *rgb) {
    studio_plane *detail = film->spare, *spread = film->spare + 3;
    for (int c = 0; c < 3; c++) {
        surroundings(detail[c], film->colours[c]);
        for (int y = 0; y < SIDE; y++)
            EACH_COLUMN(x, SIDE) {
                vf change = v_sub(get(film->colours[c][y] + x), get(detail[c][y] + x));
                put(detail[c][y] + x, change);
                put((*spread)[y] + x, v_add(v_abs(change), c ? get((*spread)[y] + x) : v_zero()));
            }
    }
    surroundings(*spread, *spread);
    for (int y = 0; y < SIDE; y++) {
        uint8_t row[3][SIDE];
        EACH_COLUMN(x, SIDE) {
            vf gain = v_div(v_set(120), v_add(get((*spread)[y] + x), v_set(6)));
            EACH_AXIS(c) {
                vf level = v_fma(get(film->colours[c][y] + x), v_set(0.25F), v_set(96));
                v_store_as(row[c], (size_t)x, SIMD_U8,
                           within(v_fma(get(detail[c][y] + x), gain, level), 0, 255), LANES);
            }
        }
        for (int x = 0; x < SIDE; x++)
            EACH_AXIS(c)
                *rgb++ = row[c][x];
    }
}

REGISTER(studio) {
    kernels->photograph = photograph;
    kernels->even_contrast = even_contrast;
}
