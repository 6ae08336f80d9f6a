#include "formats/plain/hdf5_module.h"

#include <hdf5.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MAX_ROWS = 1000000, MAX_BLOCK_VALUES = 64 << 20, LEAST_BLOCK_VALUES = 1 << 16 };

#define REFUSE(status, text) (*cause = (text), (status))

static const char unreadable[] = "a damaged HDF5 file: its values cannot be read";
static const char too_large[] = "past the limit of a million rows, or of 256 MiB to be read at once";

typedef struct {
    hid_t file, set, space, properties; /* 0 until opened */
    int rank;
    hsize_t sizes[H5S_MAX_RANK], chunk[H5S_MAX_RANK];
} array;

/* Links, external storage and virtual arrays would open other files, and other filters would load plugins. */
static bool is_self_contained(hid_t properties) {
    for (int i = 0; i < H5Pget_nfilters(properties); i++) {
        H5Z_filter_t filter = H5Pget_filter2(properties, (unsigned)i, NULL, NULL, NULL, 0, NULL, NULL);
        if (filter != H5Z_FILTER_DEFLATE && filter != H5Z_FILTER_SHUFFLE && filter != H5Z_FILTER_FLETCHER32)
            return false;
    }
    return H5Pget_external_count(properties) == 0 && H5Pget_layout(properties) != H5D_VIRTUAL;
}

static ssk_status array_open(const char *path, const char *name, array *found, const char **cause) {
    static const char elsewhere[] = "its arrays must lie in the file itself, plain or compressed with gzip";
    H5L_info_t link;
    if ((found->file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT)) < 0)
        return REFUSE(SSK_DAMAGED, "not an HDF5 file, or one that is cut short or being written");
    if (H5Lget_info(found->file, name, &link, H5P_DEFAULT) < 0)
        return REFUSE(SSK_UNSUPPORTED, "it needs arrays named \"data\" and \"label\"");
    if (link.type != H5L_TYPE_HARD)
        return REFUSE(SSK_UNSUPPORTED, elsewhere);
    if ((found->set = H5Dopen2(found->file, name, H5P_DEFAULT)) < 0 ||
        (found->properties = H5Dget_create_plist(found->set)) < 0)
        return REFUSE(SSK_DAMAGED, unreadable);
    if (!is_self_contained(found->properties))
        return REFUSE(SSK_UNSUPPORTED, elsewhere);
    if ((found->space = H5Dget_space(found->set)) < 0 ||
        (found->rank = H5Sget_simple_extent_dims(found->space, found->sizes, NULL)) < 1)
        return REFUSE(SSK_DAMAGED, unreadable);
    if (H5Pget_chunk(found->properties, found->rank, found->chunk) < 0)
        found->chunk[0] = 1;
    double chunk_values = 1;
    for (int i = 0; i < found->rank; i++)
        chunk_values *= (double)found->chunk[i];
    return found->sizes[0] > MAX_ROWS || chunk_values > MAX_BLOCK_VALUES ? REFUSE(SSK_UNSUPPORTED, too_large)
                                                                         : SSK_OK;
}

static void array_close(const array *unused) {
    const hid_t handles[] = {unused->space, unused->properties, unused->set, unused->file};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
        if (handles[i] > 0)
            H5Idec_ref(handles[i]);
    H5Eclear2(H5E_DEFAULT);
}

static ssk_status open_clouds(const char *path, array *data, const char **cause) {
    ssk_status status = array_open(path, "data", data, cause);
    if (status == SSK_OK && (data->rank != 3 || !data->sizes[1] || data->sizes[2] < 3 || !data->chunk[0]))
        return REFUSE(SSK_UNSUPPORTED, "\"data\" must be shapes x points x 3");
    return status;
}

static ssk_status take_block(const array *data, size_t row, hdf5_block *block, const char **cause) {
    if (row >= data->sizes[0])
        return REFUSE(SSK_DAMAGED, "there is no such row; they count from 0");
    if (data->sizes[1] > MAX_BLOCK_VALUES / 3 / data->chunk[0])
        return REFUSE(SSK_UNSUPPORTED, too_large);
    hsize_t points = data->sizes[1], chunk = data->chunk[0];
    hsize_t rows = chunk * (1 + LEAST_BLOCK_VALUES / (chunk * points * 3)), first = row / rows * rows;
    rows = first + rows > data->sizes[0] ? data->sizes[0] - first : rows;
    *block = (hdf5_block){first, rows, points, calloc(rows * points * 3, sizeof(float))};
    if (!block->coordinates)
        return REFUSE(SSK_NO_MEMORY, "out of memory");
    hsize_t start[3] = {first, 0, 0}, sizes[3] = {rows, points, 3};
    hid_t memory = H5Screate_simple(3, sizes, NULL);
    bool read =
        H5Sselect_hyperslab(data->space, H5S_SELECT_SET, start, NULL, sizes, NULL) >= 0 &&
        H5Dread(data->set, H5T_NATIVE_FLOAT, memory, data->space, H5P_DEFAULT, block->coordinates) >= 0;
    H5Sclose(memory);
    return read ? SSK_OK : REFUSE(SSK_DAMAGED, unreadable);
}

static ssk_status take_labels(const array *label, size_t count, int **labels, const char **cause) {
    if (label->sizes[0] != count || H5Sget_simple_extent_npoints(label->space) != (hssize_t)count)
        return REFUSE(SSK_UNSUPPORTED, "\"label\" must hold one number for each row of \"data\"");
    if (!(*labels = calloc(count + 1, sizeof **labels)))
        return REFUSE(SSK_NO_MEMORY, "out of memory");
    bool read = H5Dread(label->set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, *labels) >= 0;
    return read ? SSK_OK : REFUSE(SSK_DAMAGED, unreadable);
}

/* Between H5E_BEGIN_TRY and H5E_END_TRY the library prints nothing. */
static ssk_status read_block(const char *path, size_t row, hdf5_block *block, const char **cause) {
    array data = {0};
    ssk_status status;
    H5E_BEGIN_TRY {
        if ((status = open_clouds(path, &data, cause)) == SSK_OK)
            status = take_block(&data, row, block, cause);
        array_close(&data);
    }
    H5E_END_TRY;
    return status;
}

static ssk_status read_labels(const char *path, int **labels, size_t *count, const char **cause) {
    array data = {0}, label = {0};
    ssk_status status;
    H5E_BEGIN_TRY {
        if ((status = open_clouds(path, &data, cause)) == SSK_OK &&
            (status = array_open(path, "label", &label, cause)) == SSK_OK)
            status = take_labels(&label, *count = data.sizes[0], labels, cause);
        array_close(&label);
        array_close(&data);
    }
    H5E_END_TRY;
    return status;
}

SSK_API const hdf5_module ssk_module = {read_block, read_labels};
