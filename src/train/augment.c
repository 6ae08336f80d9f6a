#include "train/augment.h"

#include "base/memory.h"

#include <string.h>

/* Changes of pose that the views can follow without being rendered again: a mirroring of y, then a turn
 * about Z by whole steps between cameras. */
typedef struct {
    bool mirrored;
    int steps;
} shared_pose;

/* Mirroring y moves the ring of cameras by this many steps. The shape is turned by the fraction, so that the
 * cameras fall on each other. */
static float mirror_steps(const training_preset *preset) {
    return preset->model.sample.azimuth * (float)preset->model.sample.views / 180;
}

/* The view that `camera` sees of the posed shape, flipped left to right if that is mirrored. */
static int source_view(const training_preset *preset, shared_pose pose, int camera) {
    static const int across_x[CUBE_VIEWS] = {1, 0, 2, 3, 4, 5, 11, 10, 13, 12, 7, 6, 9, 8};
    if (preset->model.sample.rig == RIG_CUBE)
        return pose.mirrored ? across_x[camera] : camera;
    int all = preset->model.sample.views, reflection = pose.steps - (int)lroundf(mirror_steps(preset));
    return ((pose.mirrored ? reflection - camera : camera - pose.steps) % all + all) % all;
}

static float clipped_normal(random_stream *random, float deviation, float limit) {
    float draw = random_normal(random);
    return deviation * MAX(MIN(draw, limit), -limit);
}

/* Follows `matrix` by a turn about one axis. */
static void turn(float matrix[3][3], int axis, float angle) {
    int a = (axis + 1) % 3, b = (axis + 2) % 3;
    float cosine = cosf(angle), sine = sinf(angle);
    for (int column = 0; column < 3; column++) {
        float first = matrix[a][column], second = matrix[b][column];
        matrix[a][column] = cosine * first - sine * second;
        matrix[b][column] = sine * first + cosine * second;
    }
}

/* PVRNet's changes. The jitter comes last but is scaled, which for round noise is the same as first. */
static void move_points(const training_preset *preset, random_stream *random, shared_pose pose,
                        const float *from, const augmented_item *item) {
    float scale = random_between(random, 1 / preset->recipe.augment.scale, preset->recipe.augment.scale),
          shift[3];
    float matrix[3][3] = {{scale, 0, 0}, {0, pose.mirrored ? -scale : scale, 0}, {0, 0, scale}};
    for (int axis = 0; preset->recipe.augment.aspect > 1 && axis < 3; axis++)
        matrix[axis][axis] *= powf(preset->recipe.augment.aspect, random_between(random, -1, 1));
    float fraction = pose.mirrored ? mirror_steps(preset) - roundf(mirror_steps(preset)) : 0;
    float circles = ((float)pose.steps + fraction) / (float)preset->model.sample.views +
                    (preset->recipe.augment.turn == TURN_POINTS ? random_unit(random) : 0);
    turn(matrix, 2, 2 * (float)M_PI * circles);
    for (int axis = 0; axis < 3; axis++) {
        turn(matrix, axis, clipped_normal(random, preset->recipe.augment.tilt, 3));
        shift[axis] = random_between(random, -preset->recipe.augment.shift, preset->recipe.augment.shift);
    }
    float *to = item->points, jitter = preset->recipe.augment.jitter * scale;
    for (int i = 0; i < item->point_count; i++, from += 3)
        for (int axis = 0; axis < 3; axis++)
            *to++ = matrix[axis][0] * from[0] + matrix[axis][1] * from[1] + matrix[axis][2] * from[2] +
                    shift[axis] + (jitter > 0 ? clipped_normal(random, jitter, 5) : 0);
}

/* The source of each pixel along one axis, or -1 outside the view. */
static void map_axis(const training_preset *preset, random_stream *random, bool flipped, int *sources) {
    int side = preset->model.sample.side, reach = (int)(preset->recipe.augment.view_shift * (float)side);
    int shift = (int)random_below(random, 2 * (size_t)reach + 1) - reach;
    float step = powf(preset->recipe.augment.view_zoom, random_between(random, -0.5F, 1)),
          middle = (float)side / 2;
    for (int i = 0; i < side; i++) {
        int source = (int)floorf(middle + ((float)(i - shift) + 0.5F - middle) * step);
        sources[i] = source < 0 || source >= side ? -1 : flipped ? side - 1 - source : source;
    }
}

static void move_view(const training_preset *preset, random_stream *random, bool flipped, const uint8_t *from,
                      uint8_t *to) {
    int side = preset->model.sample.side, columns[SAMPLE_MAX_SIDE], rows[SAMPLE_MAX_SIDE];
    uint8_t background = sample_background(&preset->model.sample);
    if (!flipped && preset->recipe.augment.view_shift == 0 && preset->recipe.augment.view_zoom == 1) {
        memcpy(to, from, sample_view_bytes(&preset->model.sample));
        return;
    }
    map_axis(preset, random, flipped, columns);
    map_axis(preset, random, false, rows);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            *to++ = (rows[y] | columns[x]) < 0 ? background : from[rows[y] * side + columns[x]];
}

static void erase_patch(const sample_settings *settings, random_stream *random, uint8_t *view) {
    size_t side = (size_t)settings->side, size[2], corner[2];
    for (int axis = 0; axis < 2; axis++) {
        size[axis] = side / 8 + random_below(random, side / 2);
        corner[axis] = random_below(random, side - size[axis] + 1);
    }
    for (size_t y = corner[1]; y < corner[1] + size[1]; y++)
        memset(view + y * side + corner[0], sample_background(settings), size[0]);
}

void augment_sample(const training_preset *preset, random_stream random, const sample_space *sample,
                    const augmented_item *item) {
    int all = preset->model.sample.views, cameras[SAMPLE_MAX_VIEWS] = {0};
    shared_pose pose = {preset->recipe.augment.mirror != MIRROR_NONE && random_below(&random, 2), 0};
    if (preset->recipe.augment.turn == TURN_BOTH)
        pose.steps = (int)random_below(&random, (size_t)all);
    else if (pose.mirrored && preset->recipe.augment.mirror == MIRROR_X)
        pose.steps = all / 2;
    move_points(preset, &random, pose, sample->points, item);
    if (item->slots) {
        random_order(&random, cameras, all);
        item->slots[0] = 0;
    }
    size_t bytes = sample_view_bytes(&preset->model.sample);
    for (int view = 0; view < item->view_count; view++) {
        int camera = item->slots ? cameras[view] : view;
        uint8_t *to = item->views + view * bytes;
        move_view(preset, &random, pose.mirrored, sample->views + source_view(preset, pose, camera) * bytes,
                  to);
        if (preset->recipe.augment.erase > 0 && random_unit(&random) < preset->recipe.augment.erase)
            erase_patch(&preset->model.sample, &random, to);
        if (item->slots)
            item->slots[1 + view] = 1 + camera;
    }
}
