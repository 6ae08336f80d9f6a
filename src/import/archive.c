#include "import/archive.h"

#include "base/c_locale.h"
#include "base/file.h"
#include "base/half.h"
#include "base/memory.h"
#include "import/files.h"

#include <string.h>
#include <sys/mman.h>

bool is_safetensors_name(const char *path) { return c_strcasecmp(path_extension(path), "safetensors") == 0; }

bool is_pickle_name(const char *path) {
    static const char *const extensions[] = {"bin", "pth", "pt", "ckpt", "pkl"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (c_strcasecmp(path_extension(path), extensions[i]) == 0)
            return true;
    return false;
}

ssk_status refuse_pickle(const char *path) {
    return FAIL(SSK_UNSUPPORTED,
                "%s: a pickle, which can run code and is never opened; convert it with: python3 -c 'import "
                "sys, torch, safetensors.torch as s; s.save_file(torch.load(sys.argv[1], \"cpu\", "
                "weights_only=True), sys.argv[2])' PICKLE model.safetensors",
                path);
}

static bool starts_with(ssk_buffer file, const char *text) {
    return file.size >= strlen(text) && memcmp(file.bytes, text, strlen(text)) == 0;
}

static ssk_status refuse_content(ssk_buffer file, const char *path) {
    /* torch.save writes a ZIP archive, and used to write a bare pickle. */
    if (starts_with(file, "PK\3\4") || starts_with(file, "\x80"))
        return refuse_pickle(path);
    if (starts_with(file, "version https://git-lfs"))
        return FAIL(SSK_DAMAGED, "%s: a Git LFS pointer, not the weights; run \"git lfs pull\"", path);
    return FAIL(SSK_UNSUPPORTED, "%s: not a safetensors file", path);
}

static ssk_status add_tensor(void *user, const safetensors_entry *entry) {
    archive *tensors = user;
    if (tensors->count == SAFETENSORS_MAX_TENSORS)
        return FAIL(SSK_UNSUPPORTED, "more than %d tensors", SAFETENSORS_MAX_TENSORS);
    if (tensors->file_count > 1 && archive_find(tensors, entry->name))
        return FAIL(SSK_DAMAGED, "tensor %.100s is in another shard too", entry->name);
    TRY(RESERVE(tensors->tensors, tensors->capacity, tensors->count + 1));
    foreign_tensor *tensor = &tensors->tensors[tensors->count];
    *tensor = (foreign_tensor){.name = text_copy(entry->name),
                               .type = "",
                               .rank = entry->rank,
                               .dims = entry->dims,
                               .data = entry->data,
                               .read = false};
    snprintf(tensor->type, sizeof tensor->type, "%s", entry->type);
    tensors->count += tensor->name != NULL;
    return tensor->name ? SSK_OK : SSK_NO_MEMORY;
}

ssk_status archive_add_file(archive *tensors, const char *path) {
    if (is_pickle_name(path))
        return refuse_pickle(path);
    TRY(RESERVE(tensors->files, tensors->file_capacity, tensors->file_count + 1));
    ssk_buffer file;
    TRY(file_map(path, &file));
    tensors->files[tensors->file_count++] = file;
    if (!safetensors_recognise(file.bytes, file.size))
        return refuse_content(file, path);
    json_t *metadata;
    ssk_status status = safetensors_walk(file.bytes, file.size, add_tensor, tensors, &metadata);
    tensors->is_ours |= json_object_get(metadata, "shapeseek.format") != NULL;
    json_decref(metadata);
    return error_about(path, status);
}

void archive_free(archive *tensors) {
    for (size_t i = 0; i < tensors->count; i++)
        free(tensors->tensors[i].name);
    for (size_t i = 0; i < tensors->file_count; i++)
        munmap(tensors->files[i].bytes, tensors->files[i].size);
    free(tensors->tensors);
    free(tensors->files);
    *tensors = (archive){0};
}

ssk_status archive_refuse_unread(const foreign_tensor *tensor) {
    return FAIL(SSK_UNSUPPORTED, "tensor %.100s has no place in the network that Shapeseek computes",
                tensor->name);
}

foreign_tensor *archive_find(const archive *tensors, const char *name) {
    for (size_t i = 0; i < tensors->count; i++)
        if (strcmp(tensors->tensors[i].name, name) == 0)
            return &tensors->tensors[i];
    return NULL;
}

static ssk_status require(const archive *tensors, const char *name, foreign_tensor **tensor) {
    return (*tensor = archive_find(tensors, name)) ? SSK_OK : FAIL(SSK_DAMAGED, "tensor %s is missing", name);
}

static nn_name shape_text(nn_dims dims, int rank) {
    nn_name text = {""};
    char *end = text.text;
    for (int i = 0; i < NN_MAX_RANK && dims.sizes[i]; i++)
        end += sprintf(end, "%s%d", i ? ", " : "", dims.sizes[i]);
    if (rank > NN_MAX_RANK)
        sprintf(end, ", ...");
    return text;
}

ssk_status archive_extent(const archive *tensors, const char *name, int rank, int axis, int *extent) {
    foreign_tensor *tensor;
    TRY(require(tensors, name, &tensor));
    if (tensor->rank != rank)
        return FAIL(SSK_DAMAGED, "tensor %s has the shape [%s] where the network needs %d axes", name,
                    shape_text(tensor->dims, tensor->rank).text, rank);
    *extent = tensor->dims.sizes[axis];
    return SSK_OK;
}

ssk_status archive_expect(const archive *tensors, const char *name, nn_dims dims) {
    foreign_tensor *tensor;
    TRY(require(tensors, name, &tensor));
    if (tensor->rank > NN_MAX_RANK || memcmp(&tensor->dims, &dims, sizeof dims) != 0)
        return FAIL(SSK_DAMAGED, "tensor %s has the shape [%s] where the network needs [%s]", name,
                    shape_text(tensor->dims, tensor->rank).text, shape_text(dims, 0).text);
    return SSK_OK;
}

static ssk_status convert(const foreign_tensor *tensor, size_t first, size_t count, float *values) {
    bool is_half = strcmp(tensor->type, "F16") == 0;
    if (strcmp(tensor->type, "F32") == 0) {
        memcpy(values, tensor->data + first * sizeof(float), count * sizeof(float));
    } else if (is_half || strcmp(tensor->type, "BF16") == 0) {
        for (size_t i = 0; i < count; i++) {
            uint16_t bits;
            memcpy(&bits, tensor->data + (first + i) * sizeof bits, sizeof bits);
            values[i] = is_half ? float_of_half(bits) : float_of_bits((uint32_t)bits << 16);
        }
    } else if (strcmp(tensor->type, "F64") == 0) {
        for (size_t i = 0; i < count; i++) {
            double value;
            memcpy(&value, tensor->data + (first + i) * sizeof value, sizeof value);
            values[i] = (float)value;
        }
    } else {
        return FAIL(SSK_UNSUPPORTED, "tensor %s is %s, and weights must be F32, F16, BF16 or F64",
                    tensor->name, tensor->type);
    }
    return SSK_OK;
}

ssk_status archive_read_part(archive *tensors, const char *name, nn_dims dims, int part, int parts,
                             float *values) {
    TRY(archive_expect(tensors, name, dims));
    foreign_tensor *tensor = archive_find(tensors, name);
    size_t count = nn_dims_count(dims) / (size_t)parts;
    TRY(convert(tensor, (size_t)part * count, count, values));
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return FAIL(SSK_DAMAGED, "tensor %s holds a number that is not finite", name);
    tensor->read = true;
    return SSK_OK;
}
