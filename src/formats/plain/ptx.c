/* Leica's PTX: scans, each a grid of rays in the scanner's own frame, after a matrix that places it. */
#include "base/memory.h"
#include "formats/plain/readers.h"

enum { SCANNER_LINES = 4 };

typedef struct {
    size_t rays;
    double matrix[4][3]; /* a point is a row, and multiplies it from the left */
} scan_header;

static ssk_status read_side(input *in, size_t *count) {
    return in->inside_line && input_count(in, count) && *count <= UINT32_MAX && input_line_is_over(in)
               ? SSK_OK
               : input_expected(in, "a scan's count of columns or rows");
}

static ssk_status read_header(input *in, scan_header *scan) {
    size_t columns = 0, rows = 0;
    TRY(read_side(in, &columns));
    input_next_line(in);
    TRY(read_side(in, &rows));
    scan->rays = columns * rows;
    /* The scanner's place and axes come first. The matrix, which may add a frame of the user's, replaces
     * them. */
    for (int line = 0; line < SCANNER_LINES + 4; line++) {
        if (!input_next_line(in))
            return input_expected(in, "a scan's matrix");
        TRY(input_point(in, scan->matrix[line % 4]));
    }
    return SSK_OK;
}

static ssk_status read_scan(input *in, builder *build) {
    scan_header scan = {0};
    TRY(read_header(in, &scan));
    for (size_t r = 0; r < scan.rays; r++) {
        double seen[3], point[3];
        if (!input_next_line(in))
            return input_cut_short(r, scan.rays, "rays");
        TRY(input_point(in, seen));
        if (seen[0] == 0 && seen[1] == 0 && seen[2] == 0) /* it hit nothing */
            continue;
        for (int axis = 0; axis < 3; axis++)
            point[axis] = seen[0] * scan.matrix[0][axis] + seen[1] * scan.matrix[1][axis] +
                          seen[2] * scan.matrix[2][axis] + scan.matrix[3][axis];
        TRY(builder_point(build, point));
    }
    return SSK_OK;
}

ssk_status ptx_read(input *in, builder *build) {
    TRY(input_begin_text(in));
    input_allow_padding(in);
    while (input_next_line(in))
        TRY(read_scan(in, build));
    return SSK_OK;
}

/* NVIDIA's assembly, Ptex textures and Pro Tools sessions have the same extension. */
bool ptx_holds_points(input *in) {
    static const char *const others[] = {"/", ".", "ptex", "\3"};
    if (!input_next_line(in))
        return true;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (input_prefix(in, others[i]))
            return false;
    return true;
}
