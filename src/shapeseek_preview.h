/* ---- Previews ---- */

/* A shape as a viewer needs it: +Z is up, and it is centred in the unit sphere, whose radius is 32767. */
typedef struct {
    int16_t (*vertices)[3];
    uint32_t (*triangles)[3];
    size_t vertex_count, triangle_count; /* a cloud has no triangles */
} ssk_preview;

/* Simplifies a larger shape until it has at most `limit` vertices and as many triangles. `limit` is at least
 * 1,000. */
SSK_API ssk_status ssk_preview_shape(const char *path, size_t limit, const ssk_options *options,
                                     ssk_preview *preview);
SSK_API void ssk_preview_free(ssk_preview *preview);

/* A PNG image `side` pixels square, from 1 to 512: a shape in colour on a transparent ground, or the middle
 * of an image. */
SSK_API ssk_status ssk_preview_picture(const char *path, int side, const ssk_options *options,
                                       ssk_buffer *png);

/* Whether the file would be read as a photo or a ready-made view, and not as a shape. */
SSK_API int ssk_is_image(const char *path);

/* Fails unless the entry's file still has the content that was indexed. It reads the whole file. */
SSK_API ssk_status ssk_check_entry(const ssk_entry *entry);

/* For the shapeseek program: the functions of one of its optional parts, which stays loaded. `purpose` starts
 * the message where that part is not installed. */
SSK_API ssk_status ssk_load_module(const char *name, const char *purpose, const void **table);
