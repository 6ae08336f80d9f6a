#include "photos/scene.h"

#include "base/memory.h"
#include "simd.h"

#include <string.h>

static const float full_turn = 2 * (float)M_PI, degree = (float)M_PI / 180;

static bool chance(random_stream *random, float share) { return random_unit(random) < share; }
static float either_way(random_stream *random, float most) { return random_between(random, -most, most); }
/* Each factor is as likely as any other. */
static float some_size(random_stream *random, float least, float most) {
    return least * powf(most / least, random_unit(random));
}

static vector3 some_offset(random_stream *random, float deviation) {
    float offset[3];
    for (int a = 0; a < 3; a++)
        offset[a] = deviation * random_normal(random);
    return vector3_load(offset);
}

/* ---- The camera ---- */

/* Most parts lie as they fell, and are seen from above at a slant, by a camera that is held level. */
static void aim(const subject *part, random_stream *random, studio_camera *camera) {
    vector3 down = vector3_load(part->downs[random_below(random, SUBJECT_RESTS)]);
    down = vector3_unit(vector3_add(down, some_offset(random, chance(random, 0.12F) ? 10 : 0.01F)));
    vector3 up = vector3_scale(down, -1), across = vector3_unit(vector3_cross(up, some_offset(random, 1)));
    float elevation =
        degree * (chance(random, 0.7F) ? random_between(random, 22, 62) : random_between(random, 10, 90));
    float roll =
        chance(random, 0.08F) ? either_way(random, full_turn / 2) : 5 * degree * random_normal(random);
    vector3 toward =
        vector3_step(vector3_scale(up, sinf(elevation)), vector3_cross(across, up), cosf(elevation));
    vector3 right =
        vector3_step(vector3_scale(across, cosf(roll)), vector3_cross(toward, across), sinf(roll));
    vector3 axes[3] = {right, vector3_cross(right, toward), toward};
    for (int a = 0; a < 3; a++)
        vector3_store(camera->axes[a], axes[a]);
    vector3_store(camera->up, vector3_transform(axes, up));
    camera->convergence = some_size(random, 0.04F, 0.25F);
    camera->drop =
        subject_reach(part, down) + 0.02F + (chance(random, 0.3F) ? some_size(random, 0.05F, 1) : 0);
}

static void frame(const subject *part, shot_kind kind, random_stream *random, studio_camera *camera) {
    float low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int i = 0; i < part->tip_count; i++) {
        float q[3];
        for (int a = 0; a < 3; a++)
            q[a] = camera->axes[a][0] * part->tips[0][i] + camera->axes[a][1] * part->tips[1][i] +
                   camera->axes[a][2] * part->tips[2][i];
        for (int a = 0; a < 2; a++) {
            float seen = q[a] / (1 - camera->convergence * q[2]);
            low[a] = MIN(low[a], seen);
            high[a] = MAX(high[a], seen);
        }
    }
    float fill = random_between(random, 0.76F, 1.08F), stray = 0.05F * random_unit(random);
    if (kind == SHOT_CLEAR) {
        fill = random_between(random, 0.88F, 1);
        stray = 0;
    } else if (kind == SHOT_MISFRAMED) {
        static const float ways[][4] = {/* from and to, of the fill and of the straying */
                                        {0.1F, 0.55F, 0, 0.4F},
                                        {0.5F, 1.4F, 0.3F, 0.8F},
                                        {1.5F, 3.5F, 0.1F, 0.8F},
                                        {0.5F, 1, 3, 4}};
        const float *way = ways[random_below(random, COUNT_OF(ways))];
        fill = random_between(random, way[0], way[1]);
        stray = random_between(random, way[2], way[3]);
    }
    float heading = random_between(random, 0, full_turn), shift[2] = {cosf(heading), sinf(heading)};
    camera->scale = fill * STUDIO_FINE / fmaxf(fmaxf(high[0] - low[0], high[1] - low[1]), 0.01F);
    for (int a = 0; a < 2; a++)
        camera->centre[a] = STUDIO_FINE * (0.5F + stray * shift[a]) - camera->scale * (low[a] + high[a]) / 2;
}

/* ---- The light ---- */

static studio_tap tap_toward(float heading, float distance) {
    return (studio_tap){(int)lroundf(distance * cosf(heading)), (int)lroundf(distance * sinf(heading))};
}

/* Somewhere above the desk, and not far behind the part. */
static vector3 some_lamp(const studio_camera *camera, random_stream *random) {
    vector3 toward = vector3_step(some_offset(random, 0.6F), vector3_load(camera->up), 0.6);
    toward.z = fabs(toward.z + 0.5) - 0.1;
    return vector3_unit(toward);
}

static void place_lamp(vector3 toward, random_stream *random, studio_lamp *lamp) {
    vector3_store(lamp->toward, toward);
    lamp->slope = (float)(toward.z / fmax(hypot(toward.x, toward.y), 0.05));
    lamp->hardness = some_size(random, 0.7F, 6) / (1 + fabsf(lamp->slope));
    lamp->darkness = chance(random, 0.25F) ? 0 : random_between(random, 0.3F, 1);
    float heading = atan2f((float)toward.y, (float)toward.x), spread = random_between(random, 0, 0.3F);
    for (int i = 0; i < 2 * STUDIO_SHADOW_TAPS; i++) {
        float along = (float)(i + 1) / (2 * STUDIO_SHADOW_TAPS);
        lamp->taps[i % 2][i / 2] =
            tap_toward(heading + either_way(random, spread), 2 + (STUDIO_REACH - 2) * along * along);
    }
}

static void place_hollow_taps(random_stream *random, studio_light *light) {
    const float golden_angle = 2.39996F;
    float heading = random_between(random, 0, full_turn),
          reach = random_between(random, 20, STUDIO_REACH - 2);
    for (int i = 0; i < 2 * STUDIO_HOLLOW_TAPS; i++) {
        float along = (float)i / (2 * STUDIO_HOLLOW_TAPS);
        light->hollow_taps[i % 2][i / 2] =
            tap_toward(heading + golden_angle * (float)i, 2 + reach * along * along);
    }
}

static void illuminate(const studio_camera *camera, random_stream *random, studio_light *light) {
    float direct = random_between(random, 0.2F, 0.85F), first = random_unit(random);
    float gloss = chance(random, 0.15F) ? 0 : some_size(random, 0.05F, 0.7F);
    for (int i = 0; i < STUDIO_GLINTS; i++) {
        vector3 toward = i < STUDIO_LAMPS ? some_lamp(camera, random) : vector3_unit(some_offset(random, 1));
        studio_glint *glint = light->glints + i;
        vector3_store(glint->normal, vector3_unit(vector3_add(toward, unit_axes[2])));
        glint->sharpness = some_size(random, 8, 400);
        glint->strength = gloss * random_unit(random) * sqrtf(glint->sharpness) / 8;
        if (i < STUDIO_LAMPS) {
            place_lamp(toward, random, light->lamps + i);
            light->lamps[i].strength = 1.4F * direct * (i ? 1 - first : first);
        }
    }
    place_hollow_taps(random, light);
    light->ambient = 1 - direct;
    vector3 sky = vector3_step(some_offset(random, 0.2F), vector3_load(camera->up), 0.2);
    vector3_store(light->sky, vector3_scale(sky, light->ambient));
    light->hollows = some_size(random, 1, 8);
    light->bevel = random_between(random, 0, 0.8F);
    light->edges = chance(random, 0.25F) ? 0 : random_between(random, -0.1F, 0.45F);
    light->sheen = gloss * random_between(random, 0, 0.4F);
    for (int a = 0; a < 2; a++)
        light->bulge[a] = random_between(random, 0, 0.15F) / STUDIO_SIDE;
    light->thickness = camera->scale * random_between(random, 0.6F, 2);
}

/* ---- Colours and marks ---- */

static void some_colour(random_stream *random, float darkest, float vivid_share, float colour[3]) {
    float brightness = random_between(random, darkest, 1), most = 0;
    float vividness = chance(random, vivid_share) ? random_between(random, 0.4F, 2.5F) : 0.08F;
    for (int c = 0; c < 3; c++)
        most = fmaxf(most, colour[c] = expf(vividness * random_normal(random)));
    for (int c = 0; c < 3; c++)
        colour[c] *= brightness * brightness / most;
}

/* Half as wide and as long as given, in pixels, somewhere in the picture or just outside. */
static studio_mark *add_mark(studio_finish *finish, studio_layer layer, float width, float length,
                             random_stream *random) {
    studio_mark *mark = finish->marks + finish->mark_count++;
    float heading = random_between(random, 0, full_turn), c = cosf(heading), s = sinf(heading);
    float x = random_between(random, -10, STUDIO_SIDE + 10),
          y = random_between(random, -10, STUDIO_SIDE + 10);
    *mark = (studio_mark){.layer = layer,
                          .u = {c / width, s / width, -(c * x + s * y) / width},
                          .v = {-s / length, c / length, (s * x - c * y) / length},
                          .opacity = 1};
    mark->sharpness = fmaxf(1, fminf(width, length) / some_size(random, 1, 8));
    mark->round = chance(random, 0.4F);
    some_colour(random, 0.1F, 0.4F, mark->colour);
    return mark;
}

/* Wood, cloth, tiles, ruled paper, or the layers of a print. */
static void add_stripes(studio_finish *finish, studio_layer layer, const float ground[3], float contrast,
                        random_stream *random) {
    float width = some_size(random, 0.6F, 6), shade = chance(random, 0.7F) ? 0.3F : 1.8F;
    studio_mark *mark = add_mark(finish, layer, width, some_size(random, 100, 400), random);
    mark->period = some_size(random, 3, 14);
    mark->waver = chance(random, 0.5F) ? 0 : random_between(random, 0, 2);
    mark->opacity = contrast * some_size(random, 0.1F, 1);
    for (int c = 0; c < 3; c++)
        mark->colour[c] = shade * ground[c];
}

static void add_marks(studio_finish *finish, studio_layer layer, int count, float least, float most,
                      float opacity, random_stream *random) {
    for (int i = 0; i < count; i++) {
        float width = some_size(random, least, most), length = width * some_size(random, 1, 6);
        studio_mark *mark = add_mark(finish, layer, width, length, random);
        mark->opacity = opacity * random_between(random, 0.3F, 1);
    }
}

static void add_clutter(studio_finish *finish, random_stream *random) {
    for (int i = 0, count = chance(random, 0.3F) ? 1 + (int)random_below(random, 3) : 0; i < count; i++)
        add_stripes(finish, STUDIO_DESK, finish->desk, 1, random);
    if (chance(random, 0.35F))
        add_marks(finish, STUDIO_DESK, 1 + (int)random_below(random, 5), 1, 30, 1, random);
    if (chance(random, 0.08F))
        add_stripes(finish, STUDIO_PART, finish->part, 0.3F, random);
    if (chance(random, 0.15F)) /* prints, dirt and reflections */
        add_marks(finish, STUDIO_PART, 1 + (int)random_below(random, 3), 1, 12, 0.4F, random);
    if (chance(random, 0.06F))
        add_marks(finish, STUDIO_FRONT, 1, 2, 7, 1.5F, random);
    for (int i = 0; i < finish->mark_count; i++)
        finish->marks[i].opacity = fminf(finish->marks[i].opacity, 1);
}

static void choose_finish(shot_kind kind, random_stream *random, studio_finish *finish) {
    bool clear = kind == SHOT_CLEAR;
    some_colour(random, 0.25F, 0.25F, finish->desk);
    some_colour(random, clear ? 0.3F : 0.08F, 0.55F, finish->part);
    float exposure = some_size(random, 0.6F, clear ? 1.1F : 1.5F);
    for (int c = 0; c < 3; c++) {
        finish->tint[c] = exposure * random_between(random, 0.9F, 1.1F);
        finish->grains[c] =
            c && chance(random, 0.6F) ? finish->grains[0] : (int)random_below(random, STUDIO_PIXELS);
    }
    for (int a = 0; a < 2; a++)
        finish->falloff[a] = either_way(random, 0.4F) / STUDIO_SIDE;
    finish->curve = random_between(random, 0, 0.5F);
    finish->noise = some_size(random, 0.15F, clear ? 0.6F : 2.5F);
    finish->blurs[0] = random_between(random, -0.06F, 0.2F);
    if (clear)
        return;
    finish->blurs[1] = chance(random, 0.12F) ? random_between(random, 0, 0.2F) : 0;
    for (int i = 0; i < 2; i++) { /* soft patches of light and shade */
        studio_mark *mark = add_mark(finish, STUDIO_DESK, some_size(random, 10, 50), 50, random);
        float shade = some_size(random, 0.6F, 1.4F);
        for (int c = 0; c < 3; c++)
            mark->colour[c] = shade * finish->desk[c];
        mark->sharpness = 1;
    }
    add_clutter(finish, random);
}

simd_film *film_create(void) {
    simd_film *film = memory_aligned(sizeof *film);
    random_stream random = random_seeded(0);
    for (size_t i = 0; film && i < COUNT_OF(film->grain); i++)
        film->grain[i] = random_normal(&random);
    return film;
}

simd_scene scene_choose(const subject *part, shot_kind kind, random_stream random) {
    simd_scene scene = {0};
    aim(part, &random, &scene.camera);
    frame(part, kind, &random, &scene.camera);
    illuminate(&scene.camera, &random, &scene.light);
    choose_finish(kind, &random, &scene.finish);
    return scene;
}

void scene_shoot(const subject *part, shot_kind kind, random_stream random, simd_film *film, uint8_t *rgb) {
    simd_scene scene = scene_choose(part, kind, random);
    simd.photograph(&part->facets, &scene, film);
    simd.even_contrast(film, rgb);
}
