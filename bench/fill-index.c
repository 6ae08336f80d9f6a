/* fill-index MODEL VECTORS.npy INDEX [VIEWS.npy]: makes an index of ready-made descriptors, to time searches
 * on. With VIEWS.npy, whose rows are some shapes' views end to end, it has words too: each entry gets a blend
 * of two rows. */
#include "base/memory.h"
#include "base/options.h"
#include "base/random.h"
#include "index/entries.h"
#include "index/name_table.h"
#include "index/optional.h"
#include "looks/looks.h"

#include <string.h>

enum { ROWS_PER_TRANSACTION = 50000 };

/* It holds all its rows, or the latest that was read. */
typedef struct {
    const char *source;
    FILE *stream;
    size_t rows, width;
    float *values;
} matrix;

typedef struct {
    index_file file;
    matrix descriptors, views;
    space_model words;
    size_t next;
} filling;

/* Reads what numpy.save writes for a matrix of float32. */
static ssk_status matrix_open(matrix *m, size_t expected_width) {
    unsigned char start[10];
    char header[1 << 16] = "";
    const char *sizes;
    if (!(m->stream = fopen(m->source, "rb")))
        return FAIL_ERRNO(m->source);
    if (fread(start, sizeof start, 1, m->stream) != 1 || memcmp(start, "\x93NUMPY\1", 7) != 0 ||
        fread(header, (size_t)(start[8] | start[9] << 8), 1, m->stream) != 1 || !strstr(header, "'<f4'") ||
        !strstr(header, "False") || !(sizes = strchr(header, '(')) ||
        sscanf(sizes, "(%zu, %zu", &m->rows, &m->width) != 2 || m->width != expected_width)
        return FAIL(SSK_UNSUPPORTED, "%s: not a float32 matrix of %zu columns", m->source, expected_width);
    return SSK_OK;
}

static ssk_status matrix_read(matrix *m, size_t rows) {
    if (!m->values && !(m->values = NEW(float, rows * m->width)))
        return SSK_NO_MEMORY;
    return fread(m->values, sizeof(float) * m->width, rows, m->stream) == rows
               ? SSK_OK
               : FAIL(SSK_DAMAGED, "%s: cut short", m->source);
}

static void matrix_close(matrix *unused) {
    if (unused->stream)
        fclose(unused->stream);
    free(unused->values);
}

static void blend_views(const matrix *pool, size_t entry, float *views) {
    random_stream random = random_seeded(entry);
    const float *first = pool->values + random_below(&random, pool->rows) * pool->width;
    const float *second = pool->values + random_below(&random, pool->rows) * pool->width;
    float share = random_unit(&random);
    for (size_t i = 0; i < pool->width; i++)
        views[i] = share * first[i] + (1 - share) * second[i];
}

static ssk_status store_rows(void *user) {
    filling *f = user;
    matrix *descriptors = &f->descriptors;
    float views[LOOK_VIEWS * LOOK_MOST_WIDTH];
    vector_place places[LOOK_VIEWS];
    for (uint32_t view = 0; view < LOOK_VIEWS; view++)
        places[view] = (vector_place){.view = view};
    for (size_t end = MIN(f->next + ROWS_PER_TRANSACTION, descriptors->rows); f->next < end; f->next++) {
        char path[32];
        snprintf(path, sizeof path, "/entries/%zu", f->next);
        TRY(matrix_read(descriptors, 1));
        if (f->views.rows)
            blend_views(&f->views, f->next, views);
        entry_vectors spaces[] = {
            {.space = SHAPES_SPACE, .count = 1, .places = places, .vectors = descriptors->values},
            {.space = WORDS_SPACE, .count = LOOK_VIEWS, .places = places, .vectors = views}};
        entry_content content = {.hash = hash_bytes(descriptors->values, descriptors->width * sizeof(float)),
                                 .spaces = spaces,
                                 .space_count = f->views.rows ? 2 : 1};
        TRY(entry_store(&f->file, path, &content, &(int32_t){0}));
    }
    return SSK_OK;
}

static ssk_status add_words(void *user) {
    filling *f = user;
    ssk_options options;
    TRY(options_resolve(NULL, &options));
    TRY(OPTIONAL_SPACES[OPTIONAL_WORDS].obtain(&options, &f->words));
    TRY(matrix_open(&f->views, LOOK_VIEWS * (size_t)f->words.width));
    TRY(matrix_read(&f->views, f->views.rows));
    return optional_add(&f->file, OPTIONAL_WORDS, &f->words);
}

static ssk_status fill(filling *f, const neural_model *model, const char *index) {
    TRY(matrix_open(&f->descriptors, (size_t)model_width(model)));
    TRY(index_file_open(&f->file, index, DATABASE_WRITE, VERIFY_ALL));
    if (f->file.format)
        return FAIL(SSK_INVALID, "%s: is an index already", index);
    TRY(spaces_start(&f->file, model));
    if (f->views.source)
        TRY(database_transact(&f->file.db, DATABASE_WRITE, add_words, f));
    while (f->next < f->descriptors.rows)
        TRY(database_transact(&f->file.db, DATABASE_WRITE, store_rows, f));
    return names_file(&f->file.db, false);
}

int main(int count, char **arguments) {
    if (count != 4 && count != 5) {
        fputs("Usage: fill-index MODEL VECTORS.npy INDEX [VIEWS.npy]\n", stderr);
        return 2;
    }
    neural_model *model;
    filling f = {.descriptors.source = arguments[2], .views.source = arguments[4]};
    ssk_status status = model_load(arguments[1], &model);
    if (status == SSK_OK) {
        status = fill(&f, model, arguments[3]);
        index_file_close(&f.file);
        model_release(model);
    }
    if (status != SSK_OK)
        fprintf(stderr, "fill-index: %s\n", error_message());
    matrix_close(&f.descriptors);
    matrix_close(&f.views);
    space_model_free(&f.words);
    return status != SSK_OK;
}
