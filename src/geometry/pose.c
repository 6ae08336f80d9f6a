#include "geometry/pose.h"

pose pose_between(const vector3 from[3], const vector3 to[3]) {
    pose made = {.scale = 1};
    for (int row = 0; row < 3; row++)
        for (int i = 0; i < 3; i++)
            made.turn[row] = vector3_step(made.turn[row], from[i], vector3_dot(to[i], unit_axes[row]));
    return made;
}

pose pose_inverse(const pose *forth) {
    pose back = pose_between(unit_axes, forth->turn);
    back.scale = 1 / forth->scale;
    back.shift = vector3_scale(vector3_transform(back.turn, forth->shift), -back.scale);
    return back;
}

pose pose_then(const pose *first, const pose *second) {
    pose back = pose_inverse(first);
    pose both = {.scale = first->scale * second->scale, .shift = pose_apply(second, first->shift)};
    for (int row = 0; row < 3; row++)
        both.turn[row] = vector3_transform(back.turn, second->turn[row]);
    return both;
}

void pose_matrix(const pose *p, double matrix[4][4]) {
    const double shift[] = {p->shift.x, p->shift.y, p->shift.z};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            matrix[row][column] = p->scale * vector3_dot(p->turn[row], unit_axes[column]);
        matrix[row][3] = shift[row];
        matrix[3][row] = 0;
    }
    matrix[3][3] = 1;
}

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
