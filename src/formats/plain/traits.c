#include "formats/plain/readers.h"

/* Version 1 of each kind of cloud knows degrees. That of PLY also leaves faint splats out, and that of a
 * table knows row numbers with gaps. */
const format_traits plain_formats[] = {
    {.name = "STL", .extensions = "stl", .read = stl_read, .signs = {{"solid", "outer loop"}}},
    {.name = "OBJ", .extensions = "obj", .read = obj_read},
    {.name = "PLY",
     .extensions = "ply",
     .read = ply_read,
     .version = 1,
     .signs = {{"ply\n", "format "}, {"ply\r", "format "}}},
    {.name = "OFF", .extensions = "off", .read = off_read},
    {.name = "PCD", .extensions = "pcd", .read = pcd_read, .version = 1, .signs = {{"# .PCD", "FIELDS"}}},
    {.name = "XYZ", .extensions = "xyz pts", .read = table_read, .version = 1},
    {.name = "CSV",
     .extensions = "csv txt asc",
     .read = table_read,
     .version = 1,
     .holds_shape = table_holds_points},
    {.name = "NPY",
     .extensions = "npy",
     .read = npy_read,
     .version = 1,
     .signs = {{"\x93NUMPY"}},
     .holds_shape = npy_holds_points},
    {.name = "PTX", .extensions = "ptx", .read = ptx_read, .holds_shape = ptx_holds_points},
    {.name = "LAS",
     .extensions = "las",
     .read = las_read,
     .signs = {{"LASF"}},
     .holds_shape = las_holds_points},
#ifdef HAVE_LASZIP
    {.name = "LAZ", .extensions = "laz", .read = las_read},
#else
    {.name = "LAZ", .extensions = "laz", .convert_to = "LAS"},
#endif
#ifdef HAVE_E57
    {.name = "E57", .extensions = "e57", .read = e57_read, .signs = {{"ASTM-E57"}}},
#endif
    {0},
};
