/* Three-dimensional vectors in double precision. */
#ifndef GEOMETRY_VECTOR3_H
#define GEOMETRY_VECTOR3_H

#include <math.h>

typedef struct {
    double x, y, z;
} vector3;

static const vector3 unit_axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static inline vector3 vector3_load(const float p[3]) { return (vector3){p[0], p[1], p[2]}; }

static inline void vector3_store(float p[3], vector3 a) {
    p[0] = (float)a.x;
    p[1] = (float)a.y;
    p[2] = (float)a.z;
}

static inline vector3 vector3_add(vector3 a, vector3 b) { return (vector3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline vector3 vector3_sub(vector3 a, vector3 b) { return (vector3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline vector3 vector3_scale(vector3 a, double s) { return (vector3){a.x * s, a.y * s, a.z * s}; }
static inline vector3 vector3_step(vector3 from, vector3 along, double s) {
    return vector3_add(from, vector3_scale(along, s));
}
static inline double vector3_dot(vector3 a, vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vector3_length(vector3 a) { return sqrt(vector3_dot(a, a)); }

static inline vector3 vector3_cross(vector3 a, vector3 b) {
    return (vector3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Zero stays zero. */
static inline vector3 vector3_unit(vector3 a) {
    double length = vector3_length(a);
    return length > 0 ? vector3_scale(a, 1 / length) : a;
}

static inline vector3 vector3_transform(const vector3 rows[3], vector3 v) {
    return (vector3){vector3_dot(rows[0], v), vector3_dot(rows[1], v), vector3_dot(rows[2], v)};
}

/* rows += weight v v' */
static inline void vector3_add_outer(vector3 rows[3], vector3 v, double weight) {
    rows[0] = vector3_step(rows[0], v, v.x * weight);
    rows[1] = vector3_step(rows[1], v, v.y * weight);
    rows[2] = vector3_step(rows[2], v, v.z * weight);
}

/* Some unit vector at right angles to `a`. */
static inline vector3 vector3_across(vector3 a) {
    return vector3_unit(fabs(a.x) > fabs(a.z) ? (vector3){-a.y, a.x, 0} : (vector3){0, -a.z, a.y});
}

/* (cos, sin, 0), rounded so that the last bits of the C library's functions decide nothing. */
static inline vector3 vector3_heading(double degrees) {
    double angle = degrees * (M_PI / 180);
    return (vector3){round(cos(angle) * 0x1p22) * 0x1p-22, round(sin(angle) * 0x1p22) * 0x1p-22, 0};
}

#endif
