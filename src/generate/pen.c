#include "generate/pen.h"

static vector3 direction_in(const placement *place, vector3 v) {
    return vector3_step(vector3_step(vector3_scale(place->x, v.x), place->y, v.y), place->z, v.z);
}

static vector3 point_in(const placement *place, vector3 v) {
    return vector3_add(place->origin, direction_in(place, v));
}

static placement compose(const placement *outer, const placement *inner) {
    return (placement){point_in(outer, inner->origin), direction_in(outer, inner->x),
                       direction_in(outer, inner->y), direction_in(outer, inner->z)};
}

static placement copy_of(const pen *p, size_t copy) {
    return compose(p->sheet->copies + p->first_copy + copy, &p->place);
}

static bool has_room_for_copies(drawing *sheet, size_t more) {
    if (sheet->piece.status == SSK_OK)
        sheet->piece.status = RESERVE(sheet->copies, sheet->copy_capacity, sheet->copy_count + more);
    return sheet->piece.status == SSK_OK;
}

pen pen_moved(pen p, placement step) {
    p.place = compose(&p.place, &step);
    return p;
}

pen pen_repeated(pen p, int count, placement step) {
    drawing *sheet = p.sheet;
    size_t first = sheet->copy_count;
    if (!has_room_for_copies(sheet, p.copies * (size_t)count))
        return p;
    for (size_t c = 0; c < p.copies; c++) {
        placement place = copy_of(&p, c);
        for (int i = 0; i < count; i++, place = compose(&place, &step))
            sheet->copies[sheet->copy_count++] = place;
    }
    p.first_copy = first;
    p.copies = sheet->copy_count - first;
    p.crowd *= count;
    p.place = scale_by(1, 1, 1);
    return p;
}

double pen_scale(pen p) {
    if (!p.copies)
        return 1;
    placement place = copy_of(&p, 0);
    return fmax(vector3_length(place.x), vector3_length(place.y));
}

static bool is_inside_out(const shape *solid) {
    double volume = 0;
    for (size_t t = 0; t < solid->triangle_count; t++)
        volume += vector3_dot(shape_corner(solid, t, 0),
                              vector3_cross(shape_corner(solid, t, 1), shape_corner(solid, t, 2)));
    return volume < 0;
}

static ssk_status stamp(const pen *p, const shape *solid, shape *mesh) {
    TRY(RESERVE(mesh->vertices, mesh->vertex_capacity, mesh->vertex_count + p->copies * solid->vertex_count));
    TRY(RESERVE(mesh->triangles, mesh->triangle_capacity,
                mesh->triangle_count + p->copies * solid->triangle_count));
    bool inside_out = is_inside_out(solid);
    for (size_t c = 0; c < p->copies; c++) {
        placement place = copy_of(p, c);
        bool flip = inside_out != (vector3_dot(vector3_cross(place.x, place.y), place.z) < 0);
        for (size_t t = 0; t < solid->triangle_count; t++, mesh->triangle_count++)
            for (int k = 0; k < 3; k++)
                mesh->triangles[mesh->triangle_count][flip ? 2 - k : k] =
                    solid->triangles[t][k] + (uint32_t)mesh->vertex_count;
        for (size_t v = 0; v < solid->vertex_count; v++)
            vector3_store(mesh->vertices[mesh->vertex_count++],
                          point_in(&place, vector3_load(solid->vertices[v])));
    }
    return SSK_OK;
}

void pen_stamp(pen p) {
    assembly *piece = &p.sheet->piece;
    if (piece->status == SSK_OK)
        piece->status = stamp(&p, &piece->mesh, &p.sheet->mesh);
    piece->mesh.vertex_count = piece->mesh.triangle_count = 0;
}

ssk_status pen_draw(void (*draw)(pen p), random_stream family, random_stream member, shape *result) {
    drawing sheet = {.family = family, .member = random_branch(member, family.state)};
    if (has_room_for_copies(&sheet, 1)) {
        sheet.copies[sheet.copy_count++] = scale_by(1, 1, 1);
        draw(plain((pen){.sheet = &sheet, .place = sheet.copies[0], .copies = 1, .crowd = 1}));
    }
    free(sheet.copies);
    shape_free(&sheet.piece.mesh);
    polygon_splitter_free(&sheet.piece.splitter);
    if (sheet.piece.status != SSK_OK)
        shape_free(&sheet.mesh);
    *result = sheet.mesh;
    return sheet.piece.status;
}

/* Sites are counted in each file, so the function's name tells those of two files apart. */
static random_stream stream_at(random_stream stream, uint64_t key, const char *function, int site) {
    for (; *function; function++)
        key = key * 31 + (unsigned char)*function;
    return random_branch(random_branch(stream, key), (uint64_t)site);
}

double pen_uniform(random_stream stream, uint64_t key, const char *function, int site) {
    stream = stream_at(stream, key, function, site);
    return random_unit(&stream);
}

/* A sum of three uniform numbers stays within three deviations, so no member is a freak. */
double pen_normal(random_stream stream, uint64_t key, const char *function, int site) {
    stream = stream_at(stream, key, function, site);
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += random_unit(&stream);
    return 2 * sum - 3;
}
