// The one file that knows Draco, whose only interface is C++.
#include "formats/scene/gltf_codecs.h"

#include <draco/compression/decode.h>

namespace {

ssk_status decode(ssk_buffer packed, draco_mesh *mesh) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(static_cast<const char *>(packed.bytes), packed.size);
        auto result = draco::Decoder().DecodePointCloudFromBuffer(&buffer);
        if (!result.ok())
            return result.status().code() == draco::Status::UNKNOWN_VERSION ? SSK_UNSUPPORTED : SSK_DAMAGED;
        draco::PointCloud *cloud = std::move(result).value().release();
        const auto *faces = dynamic_cast<const draco::Mesh *>(cloud);
        *mesh = {cloud, cloud->num_points(), faces ? faces->num_faces() : 0};
        return SSK_OK;
    } catch (const std::bad_alloc &) {
        return SSK_NO_MEMORY;
    } catch (...) {
        return SSK_DAMAGED;
    }
}

ssk_status read_attribute(const draco_mesh *mesh, size_t id, size_t width, size_t first, size_t count,
                          double *values) {
    auto *cloud = static_cast<draco::PointCloud *>(mesh->decoded);
    int number = id <= UINT32_MAX ? cloud->GetAttributeIdByUniqueId(static_cast<uint32_t>(id)) : -1;
    draco::PointAttribute *attribute = number < 0 ? nullptr : cloud->attribute(number);
    if (!attribute || attribute->num_components() != width)
        return SSK_DAMAGED;
    attribute->set_normalized(false);
    for (size_t i = 0; i < count; i++) {
        draco::AttributeValueIndex place =
            attribute->mapped_index(draco::PointIndex(static_cast<uint32_t>(first + i)));
        if (place.value() >= attribute->size() || !attribute->ConvertValue(place, values + i * width))
            return SSK_DAMAGED;
    }
    return SSK_OK;
}

void read_corners(const draco_mesh *mesh, size_t first, size_t count, double *values) {
    const auto *faces =
        static_cast<const draco::Mesh *>(static_cast<const draco::PointCloud *>(mesh->decoded));
    for (size_t corner = first; corner < first + count; corner++)
        *values++ = faces->face(draco::FaceIndex(static_cast<uint32_t>(corner / 3)))[corner % 3].value();
}

void release(draco_mesh *mesh) {
    delete static_cast<draco::PointCloud *>(mesh->decoded);
    *mesh = {};
}

} // namespace

extern "C" SSK_API const draco_module ssk_module = {decode, read_attribute, read_corners, release};
