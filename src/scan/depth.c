#include "scan/depth.h"

#include "base/memory.h"
#include "formats/image/image.h"

enum { MOST_POINTS = 1 << 20 };

/* A step to the next pixel of more than this many pixels' widths, and the rounding of depths, is an edge. */
static const double edge_slope = 5, rounding = 2;

static int reading(const depth_image *seen, int x, int y) {
    if (x < 0 || y < 0 || x >= seen->width || y >= seen->height)
        return 0;
    uint16_t depth = seen->millimetres[(size_t)y * (size_t)seen->width + (size_t)x];
    return depth == UINT16_MAX ? 0 : depth;
}

static bool is_between(int depth, int before, int after, int step) {
    return before && after && MIN(before, after) < depth - step && MAX(before, after) > depth + step;
}

ssk_status depth_read(const char *path, const double camera[4], depth_image *seen) {
    image made;
    TRY(image_read_depth(path, &made));
    *seen = depth_image_of((void *)made.pixels, made.width, made.height, camera);
    return SSK_OK;
}

ssk_status depth_to_cloud(const depth_image *seen, shape *cloud) {
    *cloud = (shape){.metres = 1e-3};
    if (!(seen->fx >= 1 && seen->fy >= 1 && seen->fx <= 1e7 && seen->fy <= 1e7 && fabs(seen->cx) <= 1e7 &&
          fabs(seen->cy) <= 1e7))
        return FAIL(SSK_INVALID, "the camera needs fx, fy, cx and cy in pixels, with fx and fy of 1 or more");
    if (seen->width < 1 || seen->height < 1 || MAX(seen->width, seen->height) > UINT16_MAX)
        return FAIL(SSK_INVALID, "a depth image has from 1 to %d pixels a side", UINT16_MAX);
    int stride = (int)ceil(sqrt((double)seen->width * seen->height / MOST_POINTS));
    TRY(RESERVE(cloud->vertices, cloud->vertex_capacity,
                divide_up((size_t)seen->width, (size_t)stride) *
                    divide_up((size_t)seen->height, (size_t)stride)));
    double across = 1 / seen->fx, down = 1 / seen->fy;
    for (int y = 0; y < seen->height; y += stride)
        for (int x = 0; x < seen->width; x += stride) {
            int depth = reading(seen, x, y), step = (int)(edge_slope * depth * across + rounding);
            if (depth && !is_between(depth, reading(seen, x - 1, y), reading(seen, x + 1, y), step) &&
                !is_between(depth, reading(seen, x, y - 1), reading(seen, x, y + 1), step))
                vector3_store(
                    cloud->vertices[cloud->vertex_count++],
                    (vector3){(x - seen->cx) * across * depth, (y - seen->cy) * down * depth, depth});
        }
    return cloud->vertex_count ? SSK_OK : FAIL(SSK_INVALID, "the depth image has no readings");
}

double depth_beyond(const depth_image *seen, vector3 point) {
    double x = point.x / point.z * seen->fx + seen->cx, y = point.y / point.z * seen->fy + seen->cy;
    if (!(point.z > 0 && x >= 0 && y >= 0 && x < seen->width && y < seen->height))
        return NAN;
    int least = UINT16_MAX;
    for (int corner = 0; corner < 4; corner++)
        least = MIN(least, reading(seen, (int)x + corner % 2, (int)y + corner / 2));
    return least ? least - point.z : NAN;
}

bool depth_is_filled(const depth_image *seen) {
    /* Many cameras read nothing in a margin. */
    int left = seen->width / 10, right = seen->width - 1 - left,
        bottom = seen->height - 1 - seen->height / 10, count = 0;
    for (int x = left; x <= right; x++)
        count += (reading(seen, x, seen->height / 10) > 0) + (reading(seen, x, bottom) > 0);
    for (int y = seen->height / 10; y <= bottom; y++)
        count += (reading(seen, left, y) > 0) + (reading(seen, right, y) > 0);
    return count > (seen->width + seen->height) / 4;
}
