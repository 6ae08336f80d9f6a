/* Descriptors as a NumPy file, written a batch at a time. */
#include "base/c_locale.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"
#include "encode/describe.h"
#include "source/collection.h"

#include <string.h>

enum { HEADER_SIZE = 128, BATCH_A_THREAD = 256 };

static void write_header(FILE *stream, size_t rows, int width) {
    char text[HEADER_SIZE];
    snprintf(text, sizeof text, "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu, %d), }", rows,
             width);
    fwrite("\x93NUMPY\x01\x00", 1, 8, stream);
    fprintf(stream, "%c%c%-*s\n", HEADER_SIZE - 10, 0, HEADER_SIZE - 11, text);
}

/* The list has a line for each path, so a name with a line break would shift every row after it. */
static void drop_unlistable(path_list *files, const ssk_options *options) {
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        char *path = files->paths[i];
        if (strpbrk(path, "\r\n")) {
            error_set("%s: a name with a line break cannot be listed", path);
            report_skipped(options);
            free(path);
        } else {
            files->paths[kept++] = path;
        }
    }
    files->count = kept;
}

/* The streams are NULL on a rank that does not write. */
static ssk_status write_rows(ssk_model *model, const path_list *files, FILE *array, FILE *list,
                             size_t *rows) {
    double threads = model->options.threads;
    cluster_sum(model->options.cluster, &threads, 1);
    size_t width = (size_t)model_width(model),
           most = MIN(files->count, (size_t)BATCH_A_THREAD * (size_t)threads);
    describe_batch batch = {
        .descriptors = NEW(float, most *width), .described = NEW(bool, most), .total = files->count};
    ssk_status status = batch.descriptors && batch.described ? SSK_OK : SSK_NO_MEMORY;
    if (array)
        write_header(array, 0, (int)width);
    for (; status == SSK_OK && batch.before < files->count; batch.before += batch.count) {
        batch.paths = (const char *const *)files->paths + batch.before;
        batch.count = MIN(most, files->count - batch.before);
        status = describe_files(model, &batch);
        for (size_t i = 0; status == SSK_OK && i < batch.count; i++) {
            *rows += batch.described[i];
            if (batch.described[i] && array) {
                fwrite(batch.descriptors + i * width, sizeof(float), width, array);
                fprintf(list, "%s\n", batch.paths[i]);
            }
        }
    }
    free(batch.descriptors);
    free(batch.described);
    return status == SSK_OK && *rows == 0 ? FAIL(SSK_DAMAGED, "no shape could be read") : status;
}

/* Neither file replaces its old one before both are whole. */
static ssk_status write_both(ssk_model *model, const path_list *files, const char *const outputs[2],
                             replacement written[2], size_t *rows) {
    for (int i = 0; i < 2; i++) {
        char *target = realpath(outputs[i], NULL);
        bool is_input = false;
        for (size_t j = 0; target && j < files->count; j++)
            is_input |= strcmp(target, files->paths[j]) == 0;
        free(target);
        if (is_input)
            return FAIL(SSK_INVALID, "%s: is one of the shapes to describe, and would be overwritten",
                        outputs[i]);
        TRY(replacement_open(&written[i], outputs[i]));
    }
    TRY(write_rows(model, files, written[0].stream, written[1].stream, rows));
    if (fseek(written[0].stream, 0, SEEK_SET) != 0)
        return FAIL_ERRNO(outputs[0]);
    write_header(written[0].stream, *rows, model_width(model));
    if (fflush(written[1].stream) != 0 || ferror(written[1].stream))
        return FAIL_ERRNO(outputs[1]);
    TRY(replacement_commit(&written[0], true));
    return replacement_commit(&written[1], true);
}

ssk_status ssk_embed(ssk_model *model, const char *const *paths, size_t count, const char *output,
                     size_t *rows) {
    NOT_NULL(model, output, rows);
    NONE_NULL(paths, count);
    *rows = 0;
    if (count == 0)
        return FAIL(SSK_INVALID, "no file or folder to describe");
    if (c_strcasecmp(path_extension(output), "npy") != 0)
        return FAIL(SSK_INVALID, "%s: the output's name must end in .npy", output);
    char *list_name = text_format("%.*stxt", (int)strlen(output) - 3, output);
    path_list files = {0};
    replacement written[2] = {0};
    ssk_status status = !list_name ? SSK_NO_MEMORY
                        : model_describes_photos(model) && !model->options.views
                            ? collection_list_photos(paths, count, true, &model->options, &files)
                            : collection_survey(paths, count, &model->options, NULL, &files, NULL);
    if (status == SSK_OK) {
        drop_unlistable(&files, &model->options);
        status = !cluster_leads(model->options.cluster)
                     ? write_rows(model, &files, NULL, NULL, rows)
                     : write_both(model, &files, (const char *const[]){output, list_name}, written, rows);
    }
    replacement_discard(&written[0]);
    replacement_discard(&written[1]);
    path_list_free(&files);
    free(list_name);
    return status;
}
