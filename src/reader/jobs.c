#include "reader/jobs.h"

#include "base/memory.h"
#include "formats/formats.h"
#include "formats/image/decode.h"
#include "geometry/shape.h"
#include "reader/confine.h"
#include "reader/identity.h"
#include "reader/listing.h"
#include "reader/members.h"

#include <string.h>
#include <unistd.h>

enum { MAX_IMAGE_BYTES = 1 << 30 };

static ssk_status copy_to_part(const void *bytes, size_t size, ssk_buffer *part) {
    if (!(part->bytes = NEW(char, size)))
        return SSK_NO_MEMORY;
    memcpy(part->bytes, bytes, part->size = size);
    return SSK_OK;
}

static ssk_status read_shape(const char *path, ssk_buffer parts[WORKER_PARTS]) {
    shape made;
    TRY(shape_parse_from(&files_and_members, path, &made));
    parts[1] = (ssk_buffer){made.vertices, made.vertex_count * sizeof *made.vertices};
    parts[2] = (ssk_buffer){made.triangles, made.triangle_count * sizeof *made.triangles};
    parts[3] = (ssk_buffer){made.parts, made.part_count * sizeof *made.parts};
    parts[4] = (ssk_buffer){made.placings, made.placing_count * sizeof *made.placings};
    return copy_to_part(&made, sizeof made, parts);
}

static ssk_status decode_file(const char *path, int file, const worker_request *request,
                              ssk_buffer parts[WORKER_PARTS]) {
    image_codec codec;
    file_span whole;
    TRY(image_choose_codec(path, file, &codec));
    TRY(span_of_file(file, &whole));
    if (whole.size > MAX_IMAGE_BYTES)
        return FAIL(SSK_UNSUPPORTED, "larger than the limit of %d bytes", MAX_IMAGE_BYTES);
    confine_allow(whole.size);
    uint8_t *bytes;
    TRY(span_load(whole, 0, whole.size, &bytes));
    decoding job = {.bytes = bytes,
                    .size = whole.size,
                    .least_side = request->least_side,
                    .is_depth = request->job == JOB_DEPTH};
    ssk_status status = decode_image(codec, &job);
    free(bytes);
    parts[1] = (ssk_buffer){job.made.pixels,
                            (job.is_depth ? 2 : 3) * (size_t)job.made.width * (size_t)job.made.height};
    return status == SSK_OK ? copy_to_part(&job.made, sizeof job.made, parts) : status;
}

static ssk_status read_image(const char *path, int file, const worker_request *request,
                             ssk_buffer parts[WORKER_PARTS]) {
    size_t size;
    if (file >= 0)
        return decode_file(path, file, request, parts);
    TRY(origin_open_whole(&files_and_members, path, &file, &size));
    ssk_status status = decode_file(path, file, request, parts);
    close(file);
    return status;
}

static ssk_status examine(const char *text, size_t size, ssk_buffer *part) {
    size_t count = 0;
    for (const char *path = text; path < text + size; path += strlen(path) + 1)
        count++;
    finding *found = NEW(finding, count);
    if (!found)
        return SSK_NO_MEMORY;
    *part = (ssk_buffer){found, count * sizeof *found};
    for (const char *path = text; path < text + size; path += strlen(path) + 1)
        *found++ = identity_examine(path);
    return SSK_OK;
}

ssk_status job_do(const worker_request *request, const char *text, int file, ssk_buffer parts[WORKER_PARTS]) {
    content_hash hash;
    finding found = {0};
    switch (request->job) {
    case JOB_SHAPE:
        return read_shape(text, parts);
    case JOB_IMAGE:
    case JOB_DEPTH:
        return read_image(text, file, request, parts);
    case JOB_HASH:
    case JOB_LOAD:
        TRY(identity_hash(text, &hash, request->job == JOB_LOAD ? parts + 1 : NULL));
        return copy_to_part(&hash, sizeof hash, parts);
    case JOB_STAMP:
        TRY(identity_stamp(text, &found));
        return copy_to_part(&found, sizeof found, parts);
    case JOB_EXAMINE:
        return examine(text, request->text_size, parts);
    default:
        return listing_make(text, parts);
    }
}
