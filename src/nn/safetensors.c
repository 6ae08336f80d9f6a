#include "nn/safetensors.h"

#include "base/file.h"
#include "base/memory.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum { HEADER_LIMIT = 16 << 20, CHECKSUM_SIZE = 33 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored numbers are used in place");

bool safetensors_recognise(const void *bytes, size_t size) {
    const char *text = bytes;
    return size >= 10 && memcmp(text + 4, "\0\0\0\0{", 5) == 0 && text[9] && strchr("\"} \t\r\n", text[9]);
}

/* A type's name gives its bits, as BF16 and F8_E4M3 do. */
static double bytes_of_type(const char *type) {
    return strcmp(type, "BOOL") == 0 ? 1 : (double)strtol(type + strcspn(type, "123456789"), NULL, 10) / 8;
}

static ssk_status parse_entry(json_t *entry, char *data, size_t size, safetensors_entry *tensor) {
    json_t *shape;
    json_int_t begin, end;
    if (json_unpack(entry, "{s:s, s:o, s:[II]}", "dtype", &tensor->type, "shape", &shape, "data_offsets",
                    &begin, &end) ||
        !json_is_array(shape))
        return FAIL(SSK_DAMAGED, "the entry of tensor %.100s is malformed", tensor->name);
    double bytes = bytes_of_type(tensor->type);
    tensor->rank = (int)json_array_size(shape);
    for (int i = 0; i < tensor->rank; i++) {
        json_int_t extent = json_integer_value(json_array_get(shape, (size_t)i));
        extent = extent > 0 && extent <= INT_MAX ? extent : 0;
        if (i < NN_MAX_RANK)
            tensor->dims.sizes[i] = (int)extent;
        bytes *= (double)extent;
    }
    if (begin < 0 || end <= begin || (double)(end - begin) != bytes)
        return FAIL(SSK_DAMAGED, "the size of tensor %.100s does not fit its shape", tensor->name);
    if ((size_t)end > size)
        return FAIL(SSK_DAMAGED, "cut short: tensor %.100s lies past the end", tensor->name);
    tensor->data = data + begin;
    return SSK_OK;
}

ssk_status safetensors_walk(void *bytes, size_t size, safetensors_visit visit, void *user,
                            json_t **metadata) {
    *metadata = NULL;
    if (!safetensors_recognise(bytes, size))
        return size ? FAIL(SSK_UNSUPPORTED, "not a model (a safetensors file)")
                    : FAIL(SSK_DAMAGED, "empty file");
    uint64_t length;
    memcpy(&length, bytes, 8);
    if (length > size - 8 || length > HEADER_LIMIT)
        return FAIL(SSK_DAMAGED, "cut short inside its header");
    json_error_t problem;
    json_t *header = json_loadb((char *)bytes + 8, length, JSON_REJECT_DUPLICATES, &problem), *entry;
    if (!header)
        return FAIL(SSK_DAMAGED, "its header is not valid JSON: %s", problem.text);
    ssk_status status = SSK_OK;
    if (json_object_size(header) > SAFETENSORS_MAX_TENSORS)
        status = FAIL(SSK_UNSUPPORTED, "more than %d tensors", SAFETENSORS_MAX_TENSORS);
    *metadata = json_incref(json_object_get(header, "__metadata__"));
    const char *name;
    json_object_foreach(header, name, entry) {
        if (status != SSK_OK || entry == *metadata)
            continue;
        safetensors_entry tensor = {.name = name};
        status = parse_entry(entry, (char *)bytes + 8 + length, size - 8 - length, &tensor);
        if (status == SSK_OK)
            status = visit(user, &tensor);
    }
    json_decref(header);
    return status;
}

static ssk_status add_in_place(void *weights, const safetensors_entry *tensor) {
    if (strcmp(tensor->type, "F32") != 0 || tensor->rank > NN_MAX_RANK ||
        strlen(tensor->name) >= NN_NAME_SIZE)
        return FAIL(SSK_UNSUPPORTED,
                    "tensor %.100s has a type, rank or name that Shapeseek does not write; "
                    "'shapeseek import' converts other programs' files",
                    tensor->name);
    if ((uintptr_t)tensor->data % sizeof(float))
        return FAIL(SSK_UNSUPPORTED, "tensor %s is not aligned", tensor->name);
    return nn_weights_add(weights, tensor->name, tensor->dims, tensor->data, NULL);
}

ssk_status safetensors_parse(void *bytes, size_t size, nn_weights *weights, json_t **metadata) {
    return safetensors_walk(bytes, size, add_in_place, weights, metadata);
}

/* A sum over named parts, so that a tool which reorders a file's entries leaves it valid. */
static void add_part(content_hash *sum, const char *name, const void *bytes, size_t size) {
    content_hash both[2] = {hash_bytes(name, strlen(name)), hash_bytes(bytes, size)};
    content_hash part = hash_bytes(both, sizeof both);
    sum->low += part.low;
    sum->high += part.high;
}

static void checksum(const nn_weights *weights, json_t *metadata, char text[CHECKSUM_SIZE]) {
    content_hash sum = {0};
    for (size_t i = 0; i < weights->count; i++) {
        const nn_tensor *tensor = weights->tensors[i];
        add_part(&sum, tensor->name.text, tensor->data, tensor->count * sizeof(float));
    }
    const char *key;
    json_t *value;
    json_object_foreach(metadata, key, value) {
        if (strcmp(key, "checksum") != 0)
            add_part(&sum, key, json_string_value(value), json_string_length(value));
    }
    snprintf(text, CHECKSUM_SIZE, "%016" PRIx64 "%016" PRIx64, sum.high, sum.low);
}

ssk_status safetensors_verify(const nn_weights *weights, json_t *metadata) {
    char text[CHECKSUM_SIZE];
    checksum(weights, metadata, text);
    const char *stored = json_string_value(json_object_get(metadata, "checksum"));
    return stored && strcmp(stored, text) == 0 ? SSK_OK
                                               : FAIL(SSK_DAMAGED, "damaged: the checksum does not match");
}

json_t *safetensors_describe(const char *type, nn_dims dims, size_t begin, size_t end) {
    json_t *shape = json_array();
    for (int axis = 0; axis < NN_MAX_RANK && dims.sizes[axis]; axis++)
        if (json_array_append_new(shape, json_integer(dims.sizes[axis]))) {
            json_decref(shape);
            return NULL;
        }
    return json_pack("{s:s, s:o, s:[II]}", "dtype", type, "shape", shape, "data_offsets", (json_int_t)begin,
                     (json_int_t)end);
}

static char *header_text(const nn_weights *weights, json_t *metadata) {
    char sum[CHECKSUM_SIZE];
    checksum(weights, metadata, sum);
    json_t *header = json_pack("{s:O}", "__metadata__", metadata);
    int failed = json_object_set_new(metadata, "checksum", json_string(sum));
    size_t offset = 0;
    for (size_t i = 0; i < weights->count; i++) {
        const nn_tensor *tensor = weights->tensors[i];
        size_t end = offset + tensor->count * sizeof(float);
        failed |= json_object_set_new(header, tensor->name.text,
                                      safetensors_describe("F32", tensor->dims, offset, end));
        offset = end;
    }
    char *text = failed ? NULL : json_dumps(header, JSON_COMPACT);
    json_decref(header);
    return text;
}

static uint64_t padded_length(const char *header) { return round_up(8 + strlen(header), CACHE_LINE) - 8; }

ssk_status safetensors_encode(const nn_weights *weights, json_t *metadata, ssk_buffer *file) {
    char *header = header_text(weights, metadata);
    if (!header)
        return FAIL(SSK_NO_MEMORY, "out of memory");
    uint64_t length = padded_length(header);
    file->size = 8 + length;
    for (size_t i = 0; i < weights->count; i++)
        file->size += weights->tensors[i]->count * sizeof(float);
    if ((file->bytes = memory_aligned(file->size))) {
        char *next = mempcpy(file->bytes, &length, 8);
        memccpy(memset(next, ' ', length), header, '\0', strlen(header));
        next += length;
        for (size_t i = 0; i < weights->count; i++)
            next = mempcpy(next, weights->tensors[i]->data, weights->tensors[i]->count * sizeof(float));
    }
    free(header);
    return file->bytes ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status safetensors_write(const char *path, const nn_weights *weights, json_t *metadata) {
    char *header = header_text(weights, metadata);
    if (!header)
        return FAIL(SSK_NO_MEMORY, "out of memory");
    uint64_t length = padded_length(header);
    replacement file;
    ssk_status status = replacement_open(&file, path);
    if (status == SSK_OK) {
        fwrite(&length, 8, 1, file.stream);
        fprintf(file.stream, "%-*s", (int)length, header);
        for (size_t i = 0; i < weights->count; i++)
            fwrite(weights->tensors[i]->data, sizeof(float), weights->tensors[i]->count, file.stream);
        status = replacement_commit(&file, true);
    }
    free(header);
    return status;
}
