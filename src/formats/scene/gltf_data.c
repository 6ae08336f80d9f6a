#include "formats/scene/gltf_data.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "formats/scene/gltf_packed.h"
#include "formats/scene/mend.h"
#include "formats/scene/names.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <unistd.h>

enum { MAX_JSON = 512 << 20, MAX_OPEN_BUFFERS = 16, MAX_STRIDE = 1024, READ_SIZE = 16 << 10 };
enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

/* Either `bytes` or, while `is_open`, a stretch of a file. */
typedef struct gltf_buffer {
    char *bytes;
    bool is_open;
    int descriptor;
    size_t start, size;
} gltf_buffer;

ssk_status gltf_wrong(const char *name) { return FAIL(SSK_DAMAGED, "its \"%s\" is missing or wrong", name); }

static bool is_whole(const json_t *value) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= 0x1p48 && number == floor(number);
}

ssk_status gltf_whole(const json_t *object, const char *key, size_t *value) {
    const json_t *found = json_object_get(object, key);
    if (found && !is_whole(found))
        return gltf_wrong(key);
    *value = found ? (size_t)json_number_value(found) : *value;
    return SSK_OK;
}

ssk_status gltf_place(const gltf_file *file, const char *list, const json_t *value, size_t *place) {
    *place = is_whole(value) ? (size_t)json_number_value(value) : SIZE_MAX;
    if (json_is_object(json_array_get(json_object_get(file->root, list), *place)))
        return SSK_OK;
    return FAIL(SSK_DAMAGED, "it refers to an entry of \"%s\" that does not exist", list);
}

ssk_status gltf_entry(const gltf_file *file, const char *list, const json_t *value, json_t **entry) {
    size_t place;
    TRY(gltf_place(file, list, value, &place));
    *entry = json_array_get(json_object_get(file->root, list), place);
    return SSK_OK;
}

/* ---- The container ---- */

/* Parses at most `source->left` bytes. Writers pad a chunk with blanks or with zeros. */
static ssk_status read_json(gltf_file *file, mender *source) {
    json_error_t fault;
    char quote[QUOTE_SIZE];
    if (MIN(source->left, source->in->size) > MAX_JSON)
        return FAIL(SSK_UNSUPPORTED, "its JSON is larger than the limit of %d MiB", MAX_JSON >> 20);
    file->root = json_load_callback(
        mend_read, source, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL | JSON_DISABLE_EOF_CHECK, &fault);
    if (file->root)
        return SSK_OK;
    if (!*fault.text || json_error_code(&fault) == json_error_out_of_memory)
        return FAIL(SSK_NO_MEMORY, "out of memory");
    if (!source->in->recognised) /* Jansson quotes the text */
        return FAIL(SSK_DAMAGED, "line %d: not glTF's JSON", fault.line);
    return FAIL(SSK_DAMAGED, "line %d: not glTF's JSON: %s", fault.line, name_quote(quote, fault.text));
}

static ssk_status read_glb(gltf_file *file, input *in) {
    const char *header = input_take(in, GLB_HEADER + CHUNK_HEADER);
    if (header && scalar_word(header + 4) != 2)
        return FAIL(SSK_UNSUPPORTED, "version %zu of GLB is not supported; save it as glTF 2.0",
                    scalar_word(header + 4));
    if (!header || scalar_word(header + 8) > in->size)
        return FAIL(SSK_DAMAGED, "cut short: it holds less than its header announces");
    mender source = {.in = in, .left = scalar_word(header + GLB_HEADER), .kind = MEND_JSON};
    if (source.left > input_bytes_left(in))
        return gltf_wrong("JSON");
    TRY(read_json(file, &source));
    input_skip(in, source.left);
    if ((header = input_take(in, CHUNK_HEADER)) && memcmp(header + 4, "BIN", 4) == 0) {
        file->chunk_size = MIN(scalar_word(header), input_bytes_left(in));
        file->chunk_start = in->size - input_bytes_left(in);
    }
    return SSK_OK;
}

ssk_status gltf_open(gltf_file *file, input *in) {
    *file = (gltf_file){.in = in};
    if (input_starts_with(in, "glTF")) {
        TRY(read_glb(file, in));
    } else {
        TRY(input_begin_text(in));
        TRY(read_json(file, &(mender){.in = in, .left = SIZE_MAX, .kind = MEND_JSON}));
    }
    file->first_view = json_array_size(json_object_get(file->root, "buffers"));
    size_t count = file->first_view + json_array_size(json_object_get(file->root, "bufferViews"));
    if (!(file->buffers = NEW(gltf_buffer, count)))
        return SSK_NO_MEMORY;
    file->buffer_count = count;
    return SSK_OK;
}

static void close_buffers(gltf_file *file) {
    for (size_t b = 0; file->open_count && b < file->first_view; b++) {
        if (file->buffers[b].is_open)
            close(file->buffers[b].descriptor);
        file->buffers[b].is_open = false;
    }
    file->open_count = 0;
}

void gltf_close(gltf_file *file) {
    close_buffers(file);
    for (size_t b = 0; b < file->buffer_count; b++)
        free(file->buffers[b].bytes);
    free(file->buffers);
    if (file->draco)
        file->draco->release(&file->unpacked);
    json_decref(file->root);
}

/* ---- Buffers ---- */

static ssk_status decode_data_uri(const char *uri, gltf_buffer *buffer) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned char values[UCHAR_MAX + 1] = {0}; /* each digit's, plus 1 */
    for (size_t i = 0; digits[i]; i++)
        values[(unsigned char)digits[i]] = (unsigned char)(i + 1);
    const char *text = strstr(uri, ";base64,");
    if (!text)
        return FAIL(SSK_UNSUPPORTED, "a buffer's data URI is not Base64");
    if (!(buffer->bytes = memory_aligned(strlen(text) / 4 * 3)))
        return SSK_NO_MEMORY;
    unsigned bits = 0, held = 0;
    for (text += strlen(";base64,"); *text && *text != '='; text++) {
        unsigned value = values[(unsigned char)*text];
        if (!value && (unsigned char)*text > ' ')
            return gltf_wrong("uri");
        if (value) {
            bits = bits << 6 | (value - 1);
            if ((held += 6) >= 8)
                buffer->bytes[buffer->size++] = (char)(bits >> (held -= 8));
        }
    }
    return SSK_OK;
}

static ssk_status open_companion(const gltf_file *file, const char *uri, gltf_buffer *buffer) {
    char name[PATH_MAX], quote[QUOTE_SIZE];
    if (uri[strcspn(uri, ":/")] == ':')
        return FAIL(SSK_UNSUPPORTED, "a buffer lies outside the collection, at %s", name_quote(quote, uri));
    if (!name_from_uri(uri, name, sizeof name))
        return gltf_wrong("uri");
    return input_open_companion(file->in, name, &buffer->descriptor, &buffer->size);
}

/* A buffer is opened only once it is read, since some hold nothing but images or animations. */
static ssk_status open_buffer(gltf_file *file, size_t number) {
    gltf_buffer *buffer = file->buffers + number;
    const json_t *entry = json_array_get(json_object_get(file->root, "buffers"), number);
    const char *uri = json_string_value(json_object_get(entry, "uri"));
    if (uri && name_starts_with(uri, "data:"))
        return decode_data_uri(uri, buffer);
    if (file->open_count == MAX_OPEN_BUFFERS)
        close_buffers(file);
    if (uri) {
        TRY(open_companion(file, uri, buffer));
    } else if (number == 0 && file->chunk_start) {
        TRY(input_open_seekable(file->in, &buffer->descriptor, &buffer->size));
        buffer->start = file->chunk_start;
        buffer->size = file->chunk_size;
    } else {
        return gltf_wrong("uri");
    }
    buffer->is_open = true;
    file->open_count++;
    return SSK_OK;
}

static ssk_status unpack_view(gltf_file *file, size_t number) {
    const json_t *view =
        json_array_get(json_object_get(file->root, "bufferViews"), number - file->first_view);
    ssk_buffer unpacked = {0};
    ssk_status status = gltf_unpack_view(file, gltf_packing(file, view), &unpacked);
    file->buffers[number] = (gltf_buffer){.bytes = unpacked.bytes, .size = unpacked.size};
    return status;
}

static ssk_status reach_bytes(gltf_file *file, size_t number, size_t end) {
    const gltf_buffer *buffer = file->buffers + number;
    if (!buffer->bytes && !buffer->is_open)
        TRY(number < file->first_view ? open_buffer(file, number) : unpack_view(file, number));
    return end <= buffer->size ? SSK_OK
                               : FAIL(SSK_DAMAGED, "cut short: a buffer holds less than is announced");
}

static ssk_status read_bytes(gltf_file *file, size_t number, size_t start, size_t size, char *bytes) {
    const gltf_buffer *buffer = file->buffers + number;
    TRY(reach_bytes(file, number, start + size));
    if (buffer->bytes) {
        memcpy(bytes, buffer->bytes + start, size);
        return SSK_OK;
    }
    ssize_t got = pread(buffer->descriptor, bytes, size, (off_t)(buffer->start + start));
    return got == (ssize_t)size ? SSK_OK : FAIL(SSK_IO, "%s", c_strerror(got < 0 ? errno : ENODATA));
}

ssk_status gltf_load_view(gltf_file *file, const json_t *view, ssk_buffer *loaded) {
    size_t number, start = 0;
    TRY(gltf_place(file, "buffers", json_object_get(view, "buffer"), &number));
    TRY(gltf_whole(view, "byteOffset", &start));
    TRY(gltf_whole(view, "byteLength", &loaded->size));
    TRY(reach_bytes(file, number, start + loaded->size));
    if (!(loaded->bytes = memory_aligned(loaded->size + 1)))
        return SSK_NO_MEMORY;
    return read_bytes(file, number, start, loaded->size, loaded->bytes);
}

/* ---- Arrays ---- */

static ssk_status find_type(const json_t *owner, scalar_type *type) {
    enum { FIRST_CODE = 5120 };
    static const scalar_type types[] = {{SCALAR_SIGNED, 1, false}, {SCALAR_UNSIGNED, 1, false},
                                        {SCALAR_SIGNED, 2, false}, {SCALAR_UNSIGNED, 2, false},
                                        {SCALAR_SIGNED, 4, false}, {SCALAR_UNSIGNED, 4, false},
                                        {SCALAR_REAL, 4, false}};
    size_t code = 0;
    TRY(gltf_whole(owner, "componentType", &code));
    if (code - FIRST_CODE >= COUNT_OF(types))
        return gltf_wrong("componentType");
    *type = types[code - FIRST_CODE];
    return SSK_OK;
}

/* Completes a span that has its type and width. */
static ssk_status find_span(const gltf_file *file, const json_t *owner, size_t count, gltf_span *span) {
    json_t *view;
    size_t offset = 0, length = 0, size = span->width * span->type.size;
    TRY(gltf_entry(file, "bufferViews", json_object_get(owner, "bufferView"), &view));
    TRY(gltf_place(file, "buffers", json_object_get(view, "buffer"), &span->buffer));
    TRY(gltf_whole(owner, "byteOffset", &offset));
    TRY(gltf_whole(view, "byteOffset", &span->start));
    TRY(gltf_whole(view, "byteLength", &length));
    TRY(gltf_whole(view, "byteStride", &span->stride));
    if (gltf_packing(file, view)) {
        TRY(gltf_place(file, "bufferViews", json_object_get(owner, "bufferView"), &span->buffer));
        span->buffer += file->first_view;
        span->start = 0;
    }
    span->start += offset;
    span->stride = span->stride ? span->stride : size;
    if (span->stride < size || span->stride > MAX_STRIDE)
        return gltf_wrong("byteStride");
    if (count && offset + (count - 1) * span->stride + size > length)
        return FAIL(SSK_DAMAGED, "an accessor reaches beyond its buffer view");
    return SSK_OK;
}

static ssk_status find_sparse(const gltf_file *file, const json_t *sparse, gltf_array *array) {
    const json_t *places = json_object_get(sparse, "indices");
    TRY(gltf_whole(sparse, "count", &array->sparse_count));
    array->sparse_places.width = 1;
    array->sparse_values = (gltf_span){.type = array->values.type, .width = array->values.width};
    TRY(find_type(places, &array->sparse_places.type));
    if (array->sparse_places.type.kind != SCALAR_UNSIGNED)
        return gltf_wrong("sparse");
    TRY(find_span(file, places, array->sparse_count, &array->sparse_places));
    return find_span(file, json_object_get(sparse, "values"), array->sparse_count, &array->sparse_values);
}

ssk_status gltf_array_find(const gltf_file *file, const json_t *value, size_t width, gltf_array *array) {
    static const char *const types[] = {[1] = "SCALAR", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    json_t *accessor;
    *array = (gltf_array){.values.width = width, .unit = 1};
    TRY(gltf_entry(file, "accessors", value, &accessor));
    const char *type_name = json_string_value(json_object_get(accessor, "type"));
    if (!type_name || strcmp(type_name, types[width]) != 0)
        return gltf_wrong("type");
    TRY(gltf_whole(accessor, "count", &array->count));
    TRY(find_type(accessor, &array->values.type));
    scalar_type type = array->values.type;
    if (json_is_true(json_object_get(accessor, "normalized")) && type.kind != SCALAR_REAL && width > 1)
        array->unit = 1 / (ldexp(1, 8 * (int)type.size - (type.kind == SCALAR_SIGNED)) - 1);
    if (json_object_get(accessor, "bufferView"))
        TRY(find_span(file, accessor, array->count, &array->values));
    const json_t *sparse = json_object_get(accessor, "sparse");
    return sparse ? find_sparse(file, sparse, array) : SSK_OK;
}

static ssk_status read_span(gltf_file *file, const gltf_span *span, size_t first, size_t count,
                            double *values) {
    char bytes[READ_SIZE];
    if (!span->stride) {
        memset(values, 0, count * span->width * sizeof *values);
        return SSK_OK;
    }
    for (size_t done = 0, step; done < count; done += step) {
        step = MIN(count - done, READ_SIZE / span->stride);
        TRY(read_bytes(file, span->buffer, span->start + (first + done) * span->stride,
                       (step - 1) * span->stride + span->width * span->type.size, bytes));
        for (size_t i = 0; i < step; i++)
            for (size_t c = 0; c < span->width; c++)
                *values++ = scalar_decode(bytes + i * span->stride + c * span->type.size, span->type);
    }
    return SSK_OK;
}

/* The places of the elements to replace are in rising order. */
static ssk_status read_sparse(gltf_file *file, const gltf_array *array, size_t first, size_t count,
                              double *values) {
    size_t low = 0, next = first;
    double place = 0;
    for (size_t high = array->sparse_count; low < high;) {
        size_t middle = (low + high) / 2;
        TRY(read_span(file, &array->sparse_places, middle, 1, &place));
        if ((size_t)place < first)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < array->sparse_count; low++, next = (size_t)place + 1) {
        TRY(read_span(file, &array->sparse_places, low, 1, &place));
        if ((size_t)place < next || (size_t)place >= array->count)
            return gltf_wrong("sparse");
        if ((size_t)place >= first + count)
            break;
        TRY(read_span(file, &array->sparse_values, low, 1,
                      values + ((size_t)place - first) * array->values.width));
    }
    return SSK_OK;
}

ssk_status gltf_array_read(gltf_file *file, const gltf_array *array, size_t first, size_t count,
                           double *values) {
    if (first + count > array->count)
        return FAIL(SSK_DAMAGED, "an accessor has too few elements");
    TRY(array->source == FROM_BUFFER ? read_span(file, &array->values, first, count, values)
                                     : gltf_read_unpacked(file, array, first, count, values));
    TRY(read_sparse(file, array, first, count, values));
    for (size_t i = 0; array->unit != 1 && i < count * array->values.width; i++)
        values[i] = fmax(values[i] * array->unit, -1);
    return SSK_OK;
}
