#include "items/bulk.h"

void bulk_add(bulk *sum, const bulk *more) {
    sum->weight += more->weight;
    sum->moment = vector3_add(sum->moment, more->moment);
    sum->square += more->square;
    sum->normal = vector3_add(sum->normal, more->normal);
    for (int row = 0; row < 3; row++)
        sum->flux[row] = vector3_add(sum->flux[row], more->flux[row]);
}

vector3 bulk_centre(const bulk *sum) {
    return vector3_scale(sum->moment, sum->weight > 0 ? 1 / sum->weight : 0);
}

double bulk_radius(const bulk *sum) {
    return sum->weight > 0 ? 1.7 * sqrt(fmax(0, sum->square / sum->weight - squared(bulk_centre(sum)))) : 0;
}

double bulk_flux(const bulk *sum, vector3 apex) {
    return (sum->flux[0].x + sum->flux[1].y + sum->flux[2].z - vector3_dot(apex, sum->normal)) / 3;
}

/* By the divergence theorem, a closed surface's normals add up to nothing, and its flux is its volume times
 * the identity. Unlike a count of edges, that holds across T-junctions and unwelded seams. */
double bulk_volume(const bulk *sum) {
    vector3 centre = bulk_centre(sum);
    vector3 x = vector3_step(sum->flux[0], sum->normal, -centre.x),
            y = vector3_step(sum->flux[1], sum->normal, -centre.y),
            z = vector3_step(sum->flux[2], sum->normal, -centre.z);
    double volume = bulk_flux(sum, centre);
    x.x -= volume;
    y.y -= volume;
    z.z -= volume;
    bool closed = vector3_length(sum->normal) < 0.01 * sum->weight &&
                  sqrt(squared(x) + squared(y) + squared(z)) < 0.1 * fabs(volume) &&
                  fabs(volume) > 1e-5 * sum->weight * bulk_radius(sum);
    return closed ? volume : 0;
}
