/* Orthographic grey views of a normalised mesh. */
#ifndef SAMPLE_RENDER_H
#define SAMPLE_RENDER_H

#include "sample/sample.h"
#include "simd.h"

/* Starts as zeros, and serves one set of settings. */
typedef struct {
    struct triangle_block *blocks; /* the mesh's first triangles, laid out once for all views */
    size_t block_capacity;
    float *canvases; /* one a thread */
    int canvas_count;
    simd_camera cameras[SAMPLE_MAX_VIEWS]; /* of the last views */
} renderer;

ssk_status render_views(renderer *buffers, const sample_settings *settings, const shape *mesh, int threads,
                        uint8_t *views);
/* Whether any of the last `views`, which are depth views, shows a point of their mesh. */
bool render_shows(const renderer *buffers, const sample_settings *settings, const uint8_t *views,
                  vector3 point);
void renderer_free(renderer *buffers);

/* Finds the middle of the mesh along both image axes, and returns its larger span. */
double render_span(const shape *mesh, const vector3 axes[2], double middle[2]);

#endif
