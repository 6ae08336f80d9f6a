#include "formats/plain/readers.h"

const format_traits plain_formats[] = {
    {.name = "STL", .extensions = "stl", .read = stl_read, .signs = {{"solid", "outer loop"}}},
    {.name = "OBJ", .extensions = "obj", .read = obj_read},
    {.name = "PLY",
     .extensions = "ply",
     .read = ply_read,
     .signs = {{"ply\n", "format "}, {"ply\r", "format "}}},
    {.name = "OFF", .extensions = "off", .read = off_read},
    {.name = "PCD", .extensions = "pcd", .read = pcd_read, .signs = {{"# .PCD", "FIELDS"}}},
    {.name = "XYZ", .extensions = "xyz pts", .read = table_read},
    {.name = "CSV", .extensions = "csv txt", .read = table_read, .holds_shape = table_holds_points},
    {.name = "NPY",
     .extensions = "npy",
     .read = npy_read,
     .signs = {{"\x93NUMPY"}},
     .holds_shape = npy_holds_points},
    {0},
};
