#include "formats/write.h"

#include <stdlib.h>

void shape_print_off(const shape *source, FILE *stream) {
    fprintf(stream, "OFF\n%zu %zu 0", source->vertex_count, source->triangle_count);
    for (size_t v = 0; v < source->vertex_count; v++)
        for (int axis = 0; axis < 3; axis++) {
            long long millionths = llround(source->vertices[v][axis] * 1e6);
            fprintf(stream, "%c%s%lld.%06lld", axis ? ' ' : '\n', millionths < 0 ? "-" : "",
                    llabs(millionths) / 1000000, llabs(millionths) % 1000000);
        }
    for (size_t t = 0; t < source->triangle_count; t++)
        fprintf(stream, "\n3 %u %u %u", source->triangles[t][0], source->triangles[t][1],
                source->triangles[t][2]);
}
