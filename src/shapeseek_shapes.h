/* ---- Shapes ---- */

typedef struct {
    size_t triangles; /* 0 for a cloud */
    size_t points;    /* a mesh's vertices, or a cloud's points */
    double area;
    double extent[3]; /* in the file's own units and axes */
    int has_up;       /* whether the file's format says which axis points up */
    ssk_up up;        /* that axis */
    double metres;    /* in one of the file's units; 0 where it does not say */
} ssk_shape_info;

/* The measures are those of the file, also where a huge shape is reduced on reading. */
SSK_API ssk_status ssk_inspect_shape(const char *path, ssk_shape_info *info);

/* A picture `side` pixels square: a shape, shaded, or the middle of a photo or a ready-made view. */
SSK_API ssk_status ssk_render_thumbnail(const char *path, int side, const ssk_options *options,
                                        ssk_buffer *png);

/* Writes `count` procedural meshes of `families` classes as FOLDER/class/{train,test}/NAME.off. */
SSK_API ssk_status ssk_generate(const char *folder, size_t count, int families, uint64_t seed,
                                const ssk_options *options);
