/* Descriptors as a NumPy file, written a batch at a time. */
#include "base/c_locale.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/output.h"
#include "cluster/cluster.h"
#include "encode/encode.h"
#include "shapeseek/inputs.h"
#include "source/collection.h"

#include <string.h>
#include <sys/stat.h>

enum { HEADER_SIZE = 128, BATCH_A_THREAD = 256 };

static void format_header(char header[HEADER_SIZE + 1], size_t rows, size_t width) {
    char text[HEADER_SIZE - 10];
    snprintf(text, sizeof text, "{'descr': '<f4', 'fortran_order': False, 'shape': (%zu, %zu), }", rows,
             width);
    snprintf(header, HEADER_SIZE + 1, "\x93NUMPY\x01%c%c%c%-*s\n", 0, HEADER_SIZE - 10, 0, HEADER_SIZE - 11,
             text);
}

static void write_header(FILE *stream, size_t rows, int width) {
    char header[HEADER_SIZE + 1];
    format_header(header, rows, (size_t)width);
    fwrite(header, 1, HEADER_SIZE, stream);
}

static bool has_content(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && facts.st_size > 0;
}

/* Our very header, and rows of unit length. Those of three numbers would be a cloud on a sphere, and without
 * the list they are another program's. */
static bool is_descriptors(const char *start, size_t size, const void *list_path) {
    char header[HEADER_SIZE + 1];
    const char *sizes = size > HEADER_SIZE ? memchr(start + 10, '(', HEADER_SIZE - 10) : NULL;
    if (!sizes || !has_content(list_path))
        return false;
    char *end;
    size_t rows = strtoul(sizes + 1, &end, 10), width = *end ? strtoul(end + 1, NULL, 10) : 0;
    format_header(header, rows, width);
    size_t seen = width ? MIN(rows, (size - HEADER_SIZE) / sizeof(float) / width) : 0;
    if (memcmp(header, start, HEADER_SIZE) != 0 || width == 3 || !seen)
        return false;
    for (const float *row = (const float *)(start + HEADER_SIZE); seen--; row += width)
        if (!(fabsf(simd.dot(row, row, (int)width) - 1) < 0.02F))
            return false;
    return true;
}

/* Absolute paths alone, beside an array that has passed as descriptors. */
static bool is_their_list(const char *start, size_t size, const void *array_path) {
    for (size_t i = 0; i < size; i++)
        if (!start[i] || ((i == 0 || start[i - 1] == '\n') && start[i] != '/'))
            return false;
    return has_content(array_path);
}

static ssk_status claim_both(const char *array, const char *list) {
    TRY(output_claim(array, &(output_kind){.name = "an array of descriptors with its list",
                                           .recognise = is_descriptors,
                                           .user = list}));
    return output_claim(list, &(output_kind){.name = "the list of an array of descriptors",
                                             .recognise = is_their_list,
                                             .user = array});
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
    size_t most = (size_t)BATCH_A_THREAD * (size_t)threads;
    encode_request batch = {.shared = true, .total = files->count};
    ssk_status status = SSK_OK;
    if (array)
        write_header(array, 0, model_width(model->model));
    for (; status == SSK_OK && batch.before < files->count; batch.before += batch.count) {
        const char *const *paths = (const char *const *)files->paths + batch.before;
        batch.count = MIN(most, files->count - batch.before);
        encoding result;
        status = encode_files(model, paths, batch, &result);
        for (size_t i = 0; status == SSK_OK && i < batch.count; i++) {
            const encode_outcome *outcome = &result.outcomes[i];
            *rows += outcome->status == SSK_OK;
            if (outcome->status == SSK_OK && array) {
                fwrite(encoded_vector(&result, outcome->first_item), sizeof(float), result.width, array);
                fprintf(list, "%s\n", paths[i]);
            }
        }
        encoding_free(&result);
    }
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
    write_header(written[0].stream, *rows, model_width(model->model));
    if (fflush(written[1].stream) != 0 || ferror(written[1].stream))
        return FAIL_ERRNO(outputs[1]);
    TRY(replacement_commit(&written[0], true));
    return replacement_commit(&written[1], true);
}

static ssk_status list_files(const ssk_model *model, const char *const *paths, size_t count,
                             path_list *files) {
    return model_describes_photos(model->model) && !model->options.views
               ? collection_list_photos(paths, count, true, &model->options, files)
               : collection_list_surveyed(paths, count, &model->options, files);
}

ssk_status ssk_list_files(ssk_model *model, const char *const *paths, size_t count, ssk_paths *found) {
    NOT_NULL(model, found);
    *found = (ssk_paths){0};
    NONE_NULL(paths, count);
    path_list files = {0};
    ssk_status status = list_files(model, paths, count, &files);
    if (status == SSK_OK)
        *found = (ssk_paths){.paths = files.paths, .count = files.count};
    else
        path_list_free(&files);
    return status;
}

int ssk_holds_files(const char *path) { return path && (path_is_folder(path) || path_is_archive(path)); }

void ssk_paths_free(ssk_paths *found) {
    if (!found)
        return;
    path_list_free(&(path_list){.paths = found->paths, .count = found->count});
    *found = (ssk_paths){0};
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
    ssk_status status = !list_name                              ? SSK_NO_MEMORY
                        : cluster_leads(model->options.cluster) ? claim_both(output, list_name)
                                                                : SSK_OK;
    if (status == SSK_OK)
        status = list_files(model, paths, count, &files);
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
