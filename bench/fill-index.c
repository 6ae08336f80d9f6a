/* fill-index MODEL VECTORS.npy INDEX: makes an index of ready-made descriptors, to time searches on. */
#include "base/memory.h"
#include "base/options.h"
#include "index/entries.h"

#include <string.h>

enum { ROWS_PER_TRANSACTION = 50000 };

typedef struct {
    index_file file;
    const char *source;
    FILE *stream;
    size_t next, rows, width;
    float *descriptor;
} filling;

/* Reads what numpy.save writes for a matrix of float32. */
static ssk_status read_header(filling *f) {
    unsigned char start[10];
    char header[1 << 16] = "";
    const char *sizes;
    size_t width;
    if (fread(start, sizeof start, 1, f->stream) != 1 || memcmp(start, "\x93NUMPY\1", 7) != 0 ||
        fread(header, (size_t)(start[8] | start[9] << 8), 1, f->stream) != 1 || !strstr(header, "'<f4'") ||
        !strstr(header, "False") || !(sizes = strchr(header, '(')) ||
        sscanf(sizes, "(%zu, %zu", &f->rows, &width) != 2 || width != f->width)
        return FAIL(SSK_UNSUPPORTED, "%s: not a float32 matrix of %zu columns", f->source, f->width);
    return SSK_OK;
}

static ssk_status store_rows(void *user) {
    filling *f = user;
    for (size_t end = MIN(f->next + ROWS_PER_TRANSACTION, f->rows); f->next < end; f->next++) {
        char path[32];
        snprintf(path, sizeof path, "/entries/%zu", f->next);
        if (fread(f->descriptor, sizeof(float), f->width, f->stream) != f->width)
            return FAIL(SSK_DAMAGED, "%s: cut short", f->source);
        entry_vectors whole = {
            .space = SHAPES_SPACE, .count = 1, .places = &(vector_place){0}, .vectors = f->descriptor};
        entry_content content = {
            .hash = hash_bytes(f->descriptor, f->width * sizeof(float)), .spaces = &whole, .space_count = 1};
        TRY(entry_store(&f->file, path, &content, &(int32_t){0}));
    }
    return SSK_OK;
}

static ssk_status fill(filling *f, const neural_model *model, const char *index) {
    f->width = (size_t)model_width(model);
    if (!(f->descriptor = NEW(float, f->width)))
        return SSK_NO_MEMORY;
    if (!(f->stream = fopen(f->source, "rb")))
        return FAIL_ERRNO(f->source);
    TRY(read_header(f));
    TRY(index_file_open(&f->file, index, DATABASE_WRITE, VERIFY_ALL));
    if (f->file.format)
        return FAIL(SSK_INVALID, "%s: is an index already", index);
    TRY(spaces_start(&f->file, model));
    while (f->next < f->rows)
        TRY(database_transact(&f->file.db, DATABASE_WRITE, store_rows, f));
    ssk_options options;
    TRY(options_resolve(NULL, &options));
    return spaces_arrange(&f->file, &options);
}

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("Usage: fill-index MODEL VECTORS.npy INDEX\n", stderr);
        return 2;
    }
    neural_model *model;
    filling f = {.source = arguments[2]};
    ssk_status status = model_load(arguments[1], &model);
    if (status == SSK_OK) {
        status = fill(&f, model, arguments[3]);
        index_file_close(&f.file);
        model_release(model);
    }
    if (status != SSK_OK)
        fprintf(stderr, "fill-index: %s\n", error_message());
    if (f.stream)
        fclose(f.stream);
    free(f.descriptor);
    return status != SSK_OK;
}
