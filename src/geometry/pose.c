#include "geometry/pose.h"

void shape_transform(shape *target, const vector3 axes[3]) {
    for (size_t i = 0; i < target->vertex_count; i++)
        vector3_store(target->vertices[i], vector3_transform(axes, vector3_load(target->vertices[i])));
}

static vector3 random_direction(random_stream *random) {
    double x = random_normal(random), y = random_normal(random);
    return vector3_unit((vector3){x, y, random_normal(random)});
}

void shape_turn_at_random(shape *target, random_stream random) {
    vector3 first = random_direction(&random),
            second = vector3_unit(vector3_cross(first, random_direction(&random)));
    shape_transform(target, (vector3[]){first, second, vector3_cross(first, second)});
}
