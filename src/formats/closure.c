#include "formats/closure.h"

#include "base/file.h"
#include "base/random.h"

/* Adding zero turns -0 into 0. */
static uint64_t hash_corner(vector3 corner) {
    return hash_bytes((double[]){corner.x + 0.0, corner.y + 0.0, corner.z + 0.0}, sizeof(double[3])).low;
}

static uint64_t hash_edge(uint64_t from, uint64_t to) {
    return random_bits(&(random_stream){random_branch((random_stream){from}, to).state});
}

void closure_add(closure *seams, const shape *mesh) {
    for (size_t t = 0; t < mesh->triangle_count; t++) {
        uint64_t corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = hash_corner(shape_corner(mesh, t, c));
        for (int c = 0; c < 3; c++)
            seams->edges +=
                hash_edge(corners[c], corners[(c + 1) % 3]) - hash_edge(corners[(c + 1) % 3], corners[c]);
        double volume = vector3_dot(shape_corner(mesh, t, 0), shape_normal(mesh, t));
        seams->volume += volume;
        seams->unsigned_volume += fabs(volume);
    }
}

/* Faces that are stored once for each side match their edges wherever the file is cut, but hold nothing. */
bool closure_is_solid(const closure *seams) {
    return !seams->edges && fabs(seams->volume) > 1e-6 * seams->unsigned_volume;
}
