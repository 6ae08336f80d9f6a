/* The scans of an E57 file, through libE57Format, a batch of points at a time. */
extern "C" {
#include "formats/plain/e57_module.h"
#include "geometry/vector3.h"
}

#include <E57Format/E57Format.h>
#include <cstdio>
#include <string>

namespace {

constexpr size_t batch_size = 1 << 14;

double number_at(const e57::StructureNode &scan, const char *path, double otherwise) {
    if (!scan.isDefined(path))
        return otherwise;
    e57::Node node = scan.get(path);
    if (node.type() == e57::TypeInteger)
        return static_cast<double>(e57::IntegerNode(node).value());
    return node.type() == e57::TypeScaledInteger ? e57::ScaledIntegerNode(node).scaledValue()
                                                 : e57::FloatNode(node).value();
}

struct pose {
    double w;
    vector3 axis, shift; /* w and the axis are a quaternion */

    explicit pose(const e57::StructureNode &scan)
        : w(number_at(scan, "pose/rotation/w", 1)), axis{number_at(scan, "pose/rotation/x", 0),
                                                         number_at(scan, "pose/rotation/y", 0),
                                                         number_at(scan, "pose/rotation/z", 0)},
          shift{number_at(scan, "pose/translation/x", 0), number_at(scan, "pose/translation/y", 0),
                number_at(scan, "pose/translation/z", 0)} {}

    /* Writers round the quaternion, and some leave it all zeros. */
    vector3 place(vector3 point) const {
        double square = w * w + vector3_dot(axis, axis);
        vector3 across = vector3_cross(axis, point),
                turn = vector3_step(vector3_cross(axis, across), across, w);
        return vector3_add(vector3_step(point, turn, square > 0 ? 2 / square : 0), shift);
    }
};

vector3 from_spherical(double range, double azimuth, double elevation) {
    return vector3_scale({cos(elevation) * cos(azimuth), cos(elevation) * sin(azimuth), sin(elevation)},
                         range);
}

ssk_status read_scan(const e57::ImageFile &file, const e57::StructureNode &scan, e57_listener *listener) {
    static const char *const names[2][4] = {
        {"cartesianX", "cartesianY", "cartesianZ", "cartesianInvalidState"},
        {"sphericalRange", "sphericalAzimuth", "sphericalElevation", "sphericalInvalidState"}};
    e57::CompressedVectorNode points(scan.get("points"));
    if (!points.childCount())
        return SSK_OK;
    e57::StructureNode fields(points.prototype());
    bool spherical = !fields.isDefined(names[0][0]);
    std::vector<double> columns[4];
    std::vector<e57::SourceDestBuffer> buffers;
    for (int c = 0; c < 4; c++) {
        columns[c].resize(batch_size);
        if (c < 3 || fields.isDefined(names[spherical][c]))
            buffers.emplace_back(file, names[spherical][c], columns[c].data(), batch_size, true, true);
    }
    const pose placing(scan);
    ssk_status status = SSK_OK;
    e57::CompressedVectorReader reader = points.reader(buffers);
    for (size_t count; status == SSK_OK && (count = reader.read());)
        for (size_t p = 0; status == SSK_OK && p < count; p++) {
            vector3 seen = {columns[0][p], columns[1][p], columns[2][p]};
            if (columns[3][p] != 0 || (spherical && seen.x == 0)) /* the ray hit nothing */
                continue;
            vector3 placed = placing.place(spherical ? from_spherical(seen.x, seen.y, seen.z) : seen);
            const double point[3] = {placed.x, placed.y, placed.z};
            status = listener->take(listener->user, point);
        }
    reader.close();
    return status;
}

ssk_status fail(e57_listener *listener, ssk_status status, const char *cause, const char *detail) {
    snprintf(listener->cause, sizeof listener->cause, "%s%s", cause, detail);
    return status;
}

ssk_status read_file(int descriptor, e57_listener *listener) {
    try {
        e57::ImageFile file("/proc/self/fd/" + std::to_string(descriptor), "r");
        e57::VectorNode scans(file.root().get("data3D"));
        ssk_status status = SSK_OK;
        for (int64_t s = 0; status == SSK_OK && s < scans.childCount(); s++)
            status = read_scan(file, e57::StructureNode(scans.get(s)), listener);
        file.close();
        return status;
    } catch (const e57::E57Exception &error) {
        return fail(listener, SSK_DAMAGED, "a damaged E57: ", error.errorStr().c_str());
    } catch (const std::bad_alloc &) {
        return fail(listener, SSK_NO_MEMORY, "out of memory", "");
    } catch (...) {
        return fail(listener, SSK_DAMAGED, "a damaged E57", "");
    }
}

} // namespace

extern "C" SSK_API const e57_module ssk_module = {read_file};
