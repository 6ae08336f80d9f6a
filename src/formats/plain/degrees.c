#include "formats/plain/degrees.h"

/* WGS 84. */
#define EQUATOR_RADIUS 6378137.0
#define ECCENTRICITY_SQUARED 6.69437999014e-3
/* In degrees, a square kilometre with 2 m between its highest and lowest points is this much taller than
 * wide. */
enum { NEEDLE_RATIO = 200 };

/* Real things that are so thin are not also placed far from their own axis. */
static bool is_distant_needle(const double middle[2], const double extent[3]) {
    double width = fmax(extent[0], extent[1]), distance = fmax(fabs(middle[0]), fabs(middle[1]));
    return fmin(extent[0], extent[1]) > 0 && width < 0.5 && extent[2] > NEEDLE_RATIO * width &&
           distance > 1 && distance > 20 * width;
}

static bool is_on_earth(double longitude, double latitude) {
    return longitude >= -180 && longitude <= 360 && fabs(latitude) <= 90;
}

static void swap_axes(shape *cloud) {
    double *pairs[] = {cloud->origin, cloud->original.extent};
    for (int i = 0; i < 2; i++) {
        double first = pairs[i][0];
        pairs[i][0] = pairs[i][1];
        pairs[i][1] = first;
    }
    for (size_t v = 0; v < cloud->vertex_count; v++) {
        float *point = cloud->vertices[v];
        vector3_store(point, (vector3){point[1], point[0], point[2]});
    }
}

static void scale_at(shape *cloud, double latitude) {
    double angle = latitude * (M_PI / 180), flattening = 1 - ECCENTRICITY_SQUARED * sin(angle) * sin(angle);
    double across = EQUATOR_RADIUS / sqrt(flattening) * (M_PI / 180);
    double metres[2] = {across * cos(angle), across * (1 - ECCENTRICITY_SQUARED) / flattening};
    for (int axis = 0; axis < 2; axis++) {
        cloud->origin[axis] *= metres[axis];
        cloud->original.extent[axis] *= metres[axis];
        for (size_t v = 0; v < cloud->vertex_count; v++)
            cloud->vertices[v][axis] = (float)(cloud->vertices[v][axis] * metres[axis]);
    }
    cloud->metres = 1;
}

ssk_status degrees_to_metres(shape *cloud, horizontal_axes axes) {
    if (axes == AXES_LENGTHS || (cloud->metres && axes != AXES_DEGREES))
        return SSK_OK;
    float low[3], high[3];
    double middle[3], extent[3];
    shape_bounds(cloud, low, high);
    for (int axis = 0; axis < 3; axis++) {
        extent[axis] = (double)high[axis] - low[axis];
        middle[axis] = cloud->origin[axis] + low[axis] + extent[axis] / 2;
    }
    bool as_given = is_on_earth(middle[0], middle[1]) && extent[0] <= 360 && extent[1] <= 180;
    bool swapped = is_on_earth(middle[1], middle[0]) && extent[1] <= 360 && extent[0] <= 180;
    if (!(as_given || swapped) || (axes != AXES_DEGREES && !is_distant_needle(middle, extent)))
        return SSK_OK;
    if (as_given && swapped && axes == AXES_UNNAMED)
        return FAIL(SSK_UNSUPPORTED, "its columns seem to be degrees, in either order; name them longitude, "
                                     "latitude and height in a first row");
    if (!as_given)
        swap_axes(cloud);
    scale_at(cloud, middle[as_given]);
    return SSK_OK;
}
