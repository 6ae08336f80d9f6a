#include "formats/plain/rows.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/module.h"
#include "formats/plain/hdf5_module.h"

#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Many rows are compressed together, so the latest blocks are kept: a whole file of ModelNet's fits. */
enum { KEPT_BLOCKS = 64, KEPT_BYTES = 64 << 20 };

static struct {
    struct stat file;
    hdf5_block block;
} kept[KEPT_BLOCKS];
static size_t kept_count, kept_bytes;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

size_t row_file_length(const char *path) {
    const char *mark = strrchr(path, '#');
    bool named = mark && mark - path > 3 && c_strncasecmp(mark - 3, ".h5", 3) == 0;
    return named && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")] ? (size_t)(mark - path) : 0;
}

/* HDF5 would wait on a pipe, and does not say why a file cannot be opened. */
static ssk_status load_module_for(const char *file, const hdf5_module **module) {
    int descriptor;
    size_t size;
    const void *table;
    TRY(file_open_regular(file, &descriptor, &size));
    close(descriptor);
    TRY(error_about(file, module_load("hdf5", "reading HDF5", &table)));
    *module = table;
    return SSK_OK;
}

static size_t block_bytes(const hdf5_block *block) { return block->rows * block->points * sizeof(float[3]); }

static bool is_unchanged(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static ssk_status find_block(const char *path, const char *file, size_t row, hdf5_block *block) {
    struct stat facts;
    if (stat(file, &facts) != 0)
        return FAIL_ERRNO(path);
    for (size_t i = 0; i < kept_count; i++)
        if (is_unchanged(&kept[i].file, &facts) && row - kept[i].block.first_row < kept[i].block.rows) {
            *block = kept[i].block;
            return SSK_OK;
        }
    const hdf5_module *module;
    const char *cause;
    TRY(load_module_for(file, &module));
    ssk_status status = module->read_block(file, row, block, &cause);
    if (status != SSK_OK) {
        free(block->coordinates);
        return FAIL(status, "%s: %s", path, cause);
    }
    while (kept_count == KEPT_BLOCKS || (kept_count && kept_bytes + block_bytes(block) > KEPT_BYTES)) {
        kept_bytes -= block_bytes(&kept->block);
        free(kept->block.coordinates);
        memmove(kept, kept + 1, --kept_count * sizeof *kept);
    }
    kept[kept_count].file = facts;
    kept[kept_count++].block = *block;
    kept_bytes += block_bytes(block);
    return SSK_OK;
}

/* Builds the row, or else hashes it. */
static ssk_status use_row(const char *path, const char *file, builder *build, content_hash *hash) {
    size_t row = strtoul(path + strlen(file) + 1, NULL, 10);
    hdf5_block block = {0};
    TRY(find_block(path, file, row, &block));
    const float *point = block.coordinates + (row - block.first_row) * block.points * 3;
    if (hash)
        *hash = hash_bytes(point, block.points * sizeof(float[3]));
    for (size_t i = 0; build && i < block.points; i++, point += 3)
        TRY(error_about(path, builder_vertex(build, (double[]){point[0], point[1], point[2]})));
    return SSK_OK;
}

static ssk_status use_row_in_turn(const char *path, builder *build, content_hash *hash) {
    char *file = text_format("%.*s", (int)row_file_length(path), path);
    if (!file)
        return SSK_NO_MEMORY;
    pthread_mutex_lock(&turn);
    ssk_status status = use_row(path, file, build, hash);
    pthread_mutex_unlock(&turn);
    free(file);
    return status;
}

ssk_status row_read(const char *path, builder *build) {
    TRY(use_row_in_turn(path, build, NULL));
    return error_about(path, builder_finish(build));
}

ssk_status row_hash(const char *path, content_hash *hash) { return use_row_in_turn(path, NULL, hash); }

ssk_status rows_read_labels(const char *file, int **labels, size_t *count) {
    const hdf5_module *module;
    const char *cause;
    *labels = NULL;
    TRY(load_module_for(file, &module));
    pthread_mutex_lock(&turn);
    ssk_status status = module->read_labels(file, labels, count, &cause);
    pthread_mutex_unlock(&turn);
    if (status == SSK_OK)
        return SSK_OK;
    free(*labels);
    *labels = NULL;
    return FAIL(status, "%s: %s", file, cause);
}
