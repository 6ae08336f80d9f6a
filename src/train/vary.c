#include "train/vary.h"

#include "geometry/pose.h"

enum { LEAST_POINTS = 1000, MOST_POINTS = 3000, LEAST_KEPT = 64 };
static const float hole_chance = 0.3F, widest_hole = 0.35F;

static vector3 random_vector(random_stream *random, double deviation) {
    double x = random_normal(random), y = random_normal(random);
    return vector3_scale((vector3){x, y, random_normal(random)}, deviation);
}

/* Replaces a normalised mesh with a cloud that has noise, and may have a hole or only one side. */
static ssk_status scan(const training_preset *preset, random_stream *random, sampler *buffers,
                       shape *target) {
    bool one_sided = random_unit(random) < preset->recipe.augment.scans;
    int count = (int)random_between(random, LEAST_POINTS, MOST_POINTS);
    shape cloud = {0};
    if (one_sided)
        shape_turn_at_random(target, random_branch(*random, 0));
    ssk_status status = sample_cloud(buffers, target, one_sided ? 2 * count : count, one_sided, &cloud);
    shape_free(target);
    *target = cloud;
    TRY(status);
    double noise = preset->recipe.augment.noise * random_unit(random);
    double radius = random_unit(random) < hole_chance ? widest_hole * random_unit(random) : 0;
    vector3 hole = vector3_load(cloud.vertices[random_below(random, cloud.vertex_count)]);
    target->vertex_count = 0;
    for (size_t i = 0; i < cloud.vertex_count; i++) {
        vector3 point = vector3_load(cloud.vertices[i]);
        if (i < LEAST_KEPT || vector3_length(vector3_sub(point, hole)) >= radius)
            vector3_store(target->vertices[target->vertex_count++],
                          vector3_add(point, random_vector(random, noise)));
    }
    return SSK_OK;
}

/* Principal axes lean with a shape's details, and their signs say little. */
static void disturb_pose(const training_preset *preset, random_stream *random, shape *target) {
    vector3 lean = random_vector(random, preset->recipe.augment.lean), axes[3];
    axes[0] = vector3_unit((vector3){1, lean.z, -lean.y});
    axes[2] = vector3_unit(vector3_cross(axes[0], (vector3){-lean.z, 1, lean.x}));
    axes[1] = vector3_cross(axes[2], axes[0]);
    for (int i = 0; i < 3; i++) {
        double sign = preset->model.sample.pose == POSE_PRINCIPAL && random_below(random, 2) ? -1 : 1;
        axes[i] = vector3_scale(axes[i], sign * expf(preset->recipe.augment.stretch * random_normal(random)));
    }
    shape_transform(target, axes);
    shape_normalise(target, SSK_UP_Z);
}

static ssk_status vary(const training_preset *preset, random_stream random, const sample_space *space,
                       shape *target) {
    if (target->triangle_count && random_unit(&random) < preset->recipe.augment.clouds) {
        shape_normalise(target, SSK_UP_Z);
        TRY(scan(preset, &random, space->buffers, target));
    }
    sample_pose(&preset->model.sample, target, SSK_UP_Z);
    disturb_pose(preset, &random, target);
    return sample_posed(space->buffers, target, 1, space->points, space->views);
}

ssk_status sample_varied_shape(const training_preset *preset, shape_source source, size_t index,
                               random_stream random, const sample_space *space) {
    shape made = {0};
    ssk_status status = source.load(source.user, index, random_branch(random, 0), &made);
    if (status == SSK_OK)
        status = vary(preset, random_branch(random, 1), space, &made);
    shape_free(&made);
    return status;
}
