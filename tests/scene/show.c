/* Prints a line for each file: its refusal, or its measures and then each part's name, count and area. */
#include "geometry/shape.h"

#include <stdio.h>

int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        shape whole, part;
        ssk_status status = shape_read(paths[i], &whole);
        if (status != SSK_OK) {
            printf("%s\t%s\n",
                   status == SSK_DAMAGED       ? "damaged"
                   : status == SSK_UNSUPPORTED ? "unsupported"
                                               : "failed",
                   error_message());
            continue;
        }
        shape_measures own = shape_measure(&whole);
        printf("read\t%g %g %g %g\t%g\t%g\t%d", own.area, own.extent[0], own.extent[1], own.extent[2],
               whole.metres, whole.deflection, whole.too_many_parts);
        for (size_t p = 0; p < whole.part_count; p++) {
            if (shape_copy_placing(&whole, whole.parts[p].first_placing, &part) != SSK_OK)
                return 1;
            printf("\t%s\t%u\t%g", whole.parts[p].name, whole.parts[p].count, shape_area(&part));
            shape_free(&part);
        }
        putchar('\n');
        shape_free(&whole);
    }
    return 0;
}
