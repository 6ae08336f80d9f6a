#include "train/side_pairs.h"

#include "generate/generate.h"
#include "sides/sensor.h"

enum { LEAST_POINTS = 150, ATTEMPTS = 4 };

/* Deviations in radians: of the nearest stored side from the camera, and of a guess at where that stood. */
static const double side_offset = 0.13, guess_error = 0.3;
static const float flat_chance = 0.25F, flattest = 0.12F, stretch = 0.1F, thin_chance = 0.1F;

ssk_status side_pair_shape(int family, random_stream kin, random_stream random, shape *made) {
    TRY(generate_shape(family, random_branch(random, 0), made));
    float factors[3] = {random_below(&kin, 2) ? 1 : -1, 1, 1};
    size_t axis = random_below(&kin, 3);
    if (random_unit(&kin) < flat_chance) /* plates and brackets are common, and few families are so flat */
        factors[axis] *= random_between(&kin, flattest, 0.5F);
    factors[random_below(&random, 3)] *= expf(stretch * random_normal(&random));
    shape_transform(made, (vector3[]){{factors[0], 0, 0}, {0, factors[1], 0}, {0, 0, factors[2]}});
    return SSK_OK;
}

static vector3 lean(vector3 direction, double deviation, random_stream *random) {
    for (int a = 0; a < 3; a++)
        direction = vector3_step(direction, unit_axes[a], deviation * random_normal(random));
    return vector3_unit(direction);
}

/* People thin their clouds, often at random. */
static void thin(shape *cloud, random_stream *random) {
    float share = random_between(random, 0.25F, 1);
    size_t kept = 0;
    for (size_t v = 0; v < cloud->vertex_count; v++)
        if (random_unit(random) < share)
            vector3_store(cloud->vertices[kept++], vector3_load(cloud->vertices[v]));
    cloud->vertex_count = kept;
}

/* A search tries every turn, so training takes the one that comes nearest to the side's. */
static double nearest_turn(const seen_surface *scan, vector3 long_axis) {
    double turns[PICTURE_MOST_TURNS], best = 0, most = -INFINITY;
    for (int i = 0, count = picture_turns(scan, turns); i < count; i++) {
        double agreement = vector3_dot(picture_frame(scan, turns[i]).turn[0], long_axis);
        best = agreement > most ? turns[i] : best;
        most = fmax(most, agreement);
    }
    return best;
}

ssk_status side_pair_draw(pair_space *space, const shape *mesh, random_stream random, uint8_t *scan_picture,
                          uint8_t *side_picture) {
    vector3 toward;
    int attempt = 0;
    do {
        sensor_setup setup = sensor_draw_setup(&random);
        toward = lean((vector3){0}, 1, &random);
        TRY(sensor_scan(mesh, toward, &setup, random_branch(random, 0), &space->scan));
    } while (space->scan.vertex_count < LEAST_POINTS && ++attempt < ATTEMPTS);
    if (random_unit(&random) < thin_chance)
        thin(&space->scan, &random);

    vector3 stored = lean(toward, side_offset, &random);
    reliefs_of_mesh(mesh, ball_around(mesh), &stored, 1, &space->scratch, &space->relief);
    surface_of_relief(&space->relief, &space->surface);
    double flip = random_below(&random, 2) ? M_PI : 0;
    picture_draw(&space->surface, flip, side_picture);
    vector3 long_axis = picture_frame(&space->surface, flip).turn[0];

    double doubt = random_unit(&random);
    relief_of_cloud(&space->scan, lean(toward, guess_error * doubt * doubt, &random), &space->scratch,
                    &space->relief);
    surface_of_relief(&space->relief, &space->surface);
    picture_draw(&space->surface, nearest_turn(&space->surface, long_axis), scan_picture);
    return SSK_OK;
}
