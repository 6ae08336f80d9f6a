#include "looks/portraits.h"

#include "base/memory.h"
#include "sample/patches.h"
#include "sample/sample.h"

#include <string.h>

ssk_status portraitist_create(int side, portraitist **created) {
    if (!(*created = memory_zeroed(1, sizeof **created + studio_floats(side) * sizeof(float))))
        return SSK_NO_MEMORY;
    (*created)->side = side;
    return SSK_OK;
}

void portraitist_free(portraitist *unused) {
    if (!unused)
        return;
    free(unused->normalised.vertices);
    shape_free(&unused->patches);
    pool_free(&unused->pool);
    free(unused);
}

static const shape *surface_of(const portraitist *self) {
    return self->normalised.triangle_count ? &self->normalised : &self->patches;
}

ssk_status portraitist_study(portraitist *self, const shape *whole) {
    shape *own = &self->normalised;
    TRY(RESERVE(own->vertices, own->vertex_capacity, whole->vertex_count));
    memcpy(own->vertices, whole->vertices, whole->vertex_count * sizeof *own->vertices);
    own->vertex_count = whole->vertex_count;
    own->triangles = whole->triangles;
    own->triangle_count = whole->triangle_count;
    shape_normalise(own, SSK_UP_Z);
    if (!own->triangle_count) {
        TRY(patches_build(own, &self->pool, &self->patches));
        shape_normalise(&self->patches, SSK_UP_Z);
    }
    TRY(survey_take(surface_of(self), &self->pool, &self->survey));
    stances_list(&self->survey, &self->stances);
    return SSK_OK;
}

void portraitist_draw(portraitist *self, const viewpoint *from, uint8_t *grey) {
    studio_draw(surface_of(self), !self->normalised.triangle_count, from, self->side, self->scratch, grey);
}
