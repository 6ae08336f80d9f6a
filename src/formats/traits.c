#include "formats/traits.h"

#include "base/memory.h"

#include <string.h>

#define CAD "STEP"
#define MESH "glTF, OBJ or STL"
#define CLOUD "PLY or LAS"

/* Names that are mostly something else, such as .asm and .x, are left out. A reader's row comes first. */
static const format_traits unread_formats[] = {
    {.name = "SolidWorks", .extensions = "sldprt sldasm", .convert_to = CAD},
    {.name = "Inventor", .extensions = "ipt iam", .convert_to = CAD},
    {.name = "Fusion", .extensions = "f3d f3z", .convert_to = CAD},
    {.name = "CATIA", .extensions = "catpart catproduct cgr 3dxml", .convert_to = CAD},
    {.name = "Creo or NX", .extensions = "prt", .convert_to = CAD},
    {.name = "Solid Edge", .extensions = "par psm", .convert_to = CAD},
    {.name = "Parasolid", .extensions = "x_t x_b xmt_txt xmt_bin", .convert_to = CAD},
    {.name = "ACIS", .extensions = "sat sab", .convert_to = CAD},
    {.name = "JT", .extensions = "jt", .convert_to = CAD},
    {.name = "Rhino", .extensions = "3dm", .convert_to = CAD},
    {.name = "FreeCAD", .extensions = "fcstd", .convert_to = CAD},
    {.name = "OpenCASCADE BREP", .extensions = "brep", .convert_to = CAD},
    {.name = "SolveSpace", .extensions = "slvs", .convert_to = CAD},
    {.name = "SpaceClaim or DesignSpark", .extensions = "scdoc rsdoc rsdocx", .convert_to = CAD},
    {.name = "Shapr3D", .extensions = "shapr", .convert_to = CAD},
    {.name = "123D Design", .extensions = "123dx", .convert_to = CAD},
    {.name = "Alibre", .extensions = "ad_prt ad_asm", .convert_to = CAD},
    {.name = "KOMPAS", .extensions = "m3d a3d", .convert_to = CAD},
    {.name = "eDrawings", .extensions = "eprt easm", .convert_to = CAD},
    {.name = "Plasticity", .extensions = "plasticity", .convert_to = CAD},
    {.name = "AutoCAD", .extensions = "dwg dxf", .convert_to = "STEP or STL"},
    {.name = "OpenSCAD", .extensions = "scad", .convert_to = "STL or 3MF"},
    {.name = "IFC", .extensions = "ifc ifczip", .convert_to = MESH},
    {.name = "Revit", .extensions = "rvt rfa", .convert_to = MESH},
    {.name = "Navisworks", .extensions = "nwd nwc", .convert_to = "FBX"},
    {.name = "MicroStation", .extensions = "dgn", .convert_to = MESH},
    {.name = "Blender", .extensions = "blend", .convert_to = MESH, .signs = {{"BLENDER-v"}}},
    {.name = "SketchUp", .extensions = "skp", .convert_to = MESH},
    {.name = "USD", .extensions = "usd usda usdc", .convert_to = MESH, .signs = {{"PXR-USDC"}, {"#usda "}}},
    {.name = "USDZ", .extensions = "usdz", .convert_to = MESH},
    {.name = "3ds Max", .extensions = "max 3ds", .convert_to = MESH},
    {.name = "Maya", .extensions = "ma mb", .convert_to = MESH},
    {.name = "Cinema 4D", .extensions = "c4d", .convert_to = MESH},
    {.name = "ZBrush", .extensions = "ztl zpr", .convert_to = MESH},
    {.name = "LightWave or Modo", .extensions = "lwo lws lxo", .convert_to = MESH},
    {.name = "Houdini", .extensions = "hip hipnc hiplc bgeo", .convert_to = MESH},
    {.name = "Alembic", .extensions = "abc", .convert_to = MESH},
    {.name = "X3D", .extensions = "x3d x3db x3dv x3dz", .convert_to = MESH},
    {.name = "U3D", .extensions = "u3d", .convert_to = MESH},
    {.name = "KMZ", .extensions = "kmz", .convert_to = MESH},
    {.name = "Wings 3D", .extensions = "wings", .convert_to = MESH},
    {.name = "MagicaVoxel", .extensions = "vox", .convert_to = MESH},
    {.name = "LDraw", .extensions = "ldr", .convert_to = MESH},
    {.name = "MikuMikuDance", .extensions = "pmx", .convert_to = MESH},
    {.name = "Draco", .extensions = "drc", .convert_to = "glTF or PLY"},
    {.name = "VTK", .extensions = "vtk vtp vtu", .convert_to = "PLY or STL"},
    {.name = "Unity package", .extensions = "unitypackage", .convert_to = "FBX or glTF"},
    {.name = "Lychee or Chitubox project", .extensions = "lys chitubox", .convert_to = "STL or 3MF"},
    {.name = "FARO scan", .extensions = "fls", .convert_to = CLOUD},
    {.name = "ReCap", .extensions = "rcp rcs", .convert_to = CLOUD},
    {.name = "E57", .extensions = "e57", .convert_to = CLOUD, .signs = {{"ASTM-E57"}}},
    {.name = "Gaussian splat", .extensions = "splat ksplat spz", .convert_to = "PLY"},
    /* Archives, which may hold shapes. */
    {.name = "Split archive", .extensions = "001", .convert_to = "one ZIP or 7z"},
    {.name = "ACE, ARJ, LHA or StuffIt", .extensions = "ace arj lha lzh sit sitx", .convert_to = "ZIP or 7z"},
    {0},
};

const format_traits *format_next(const format_traits *row) {
    static const format_traits *const tables[] = {plain_formats, scene_formats, unread_formats};
    if (!row)
        return *tables;
    if ((++row)->name)
        return row;
    for (size_t i = 0; i + 1 < COUNT_OF(tables); i++) {
        const format_traits *end = tables[i];
        while (end->name)
            end++;
        if (row == end)
            return tables[i + 1];
    }
    return NULL;
}

static const format_traits *format_named(const char *name) {
    const format_traits *row = NULL;
    while ((row = format_next(row)) && !path_has_extension(name, row->extensions))
        ;
    return row;
}

/* In both cases the extension before the last gives the format. */
static bool is_compressed(const char *name) { return path_has_extension(name, "gz bz2 xz zst"); }
static bool is_numbered(const char *name) {
    const char *extension = path_extension(name);
    return !extension[strspn(extension, "0123456789")];
}

static const format_traits *find_format(const char *path) {
    char inner[PATH_MAX];
    const char *name = path_name(path), *extension = path_extension(name);
    if (!*extension)
        return NULL;
    if (!is_compressed(name) && !is_numbered(name))
        return format_named(name);
    path_print(inner, "%.*s", (int)(extension - 1 - name), name);
    /* Creo numbers each saved version. */
    if (is_numbered(name))
        return format_named(path_has_extension(inner, "prt asm") ? ".prt" : name);
    /* Logs are compressed too, and only unpacking all of one could tell it from a cloud. */
    return path_has_extension(inner, "txt") ? NULL : format_named(inner);
}

/* A walk asks several times of every file, and meets few extensions: each has a place by its letters. */
const format_traits *format_of(const char *path) {
    static _Thread_local struct {
        uint64_t letters;
        const format_traits *format;
    } recent[31];
    const char *extension = path_extension(path);
    size_t length = strlen(extension);
    uint64_t letters = 0;
    if (length > sizeof letters)
        return find_format(path);
    memcpy(&letters, extension, length);
    size_t place = letters % COUNT_OF(recent);
    if (recent[place].letters == letters)
        return recent[place].format;
    const format_traits *found = find_format(path);
    if (!is_compressed(path) && !is_numbered(path)) {
        recent[place].letters = letters;
        recent[place].format = found;
    }
    return found;
}

bool shape_has_extension(const char *path) {
    const format_traits *kind = format_of(path);
    return kind && kind->read;
}

unsigned format_reading_version(const char *path) {
    const format_traits *kind = format_of(path);
    return kind ? kind->version : 0;
}

ssk_status format_refuse(const format_traits *kind) {
    return FAIL(SSK_UNSUPPORTED, "%s files are not read; convert them to %s", kind->name, kind->convert_to);
}
