#include "formats/scene/step_mesh.h"

#include "base/memory.h"
#include "formats/input.h"
#include "formats/scene/names.h"

#include <stdio.h>
#include <string.h>

enum { MAX_DEPTH = 16, TYPE_SIZE = 80 };

typedef struct {
    double at[3];
    size_t group; /* the latest that it was added to, and its number there */
    uint32_t vertex;
} point;

/* "#ID = TYPE(VALUES);", of a type that matters here. */
typedef struct {
    size_t id;
    const char *start, *type, *values, *end;
    size_t ready;                    /* its place among the meshes, counted from 1 */
    size_t group;                    /* the latest that it was added to */
    size_t first_point, point_count; /* of a list of coordinates that has been read */
} record;

typedef struct {
    mesh_store *store;
    ready_list *found;
    record *records;
    point *points;
    size_t *picks; /* the current face's places in its list of coordinates; none for all, in order */
    size_t record_count, record_capacity, point_count, point_capacity, pick_count, pick_capacity, highest_id;
} reading;

/* ---- The text ---- */

static const char *skip_blanks(const char *at) {
    while (name_starts_with(at += strspn(at, " \t\r\n"), "/*")) {
        const char *end = strstr(at + 2, "*/");
        at = end ? end + 2 : strchr(at, '\0');
    }
    return at;
}

/* To the first of `stops` that is outside any brackets, string or comment, or to the end. */
static const char *skip_to(const char *at, const char *stops) {
    for (size_t depth = 0; *(at = skip_blanks(at + strcspn(at, "'/(),;"))); at++) {
        if ((!depth || *at == ';') && (*at == ';' || strchr(stops, *at)))
            break;
        if (*at == '\'' && !*(at = strchrnul(at + 1, '\'')))
            break;
        depth += *at == '(';
        depth -= depth && *at == ')';
    }
    return at;
}

/* These give NULL where there is no such value, and take it too. */
static const char *first_in(const char *list) {
    return list && *list == '(' && *(list = skip_blanks(list + 1)) != ')' ? list : NULL;
}

static const char *next_value(const char *value) {
    return value && *(value = skip_to(value, ",)")) == ',' ? skip_blanks(value + 1) : NULL;
}

static const char *value_at(const record *entity, size_t place) {
    const char *value = first_in(entity->values);
    while (place--)
        value = next_value(value);
    return value;
}

static bool as_number(const char *value, double *number) {
    return value && name_as_number(value, strspn(value, "0123456789+-.Ee"), number);
}

/* 0 for what is none. */
static size_t as_whole(const char *value) {
    return value && is_digit(*value) ? strtoull(value, NULL, 10) : 0;
}

static const char *type_of(const record *entity, char type[TYPE_SIZE]) {
    snprintf(type, TYPE_SIZE, "%.*s", (int)strspn(entity->type, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"),
             entity->type);
    return type;
}

static bool is_representation(const char *type) {
    return name_ends_with(type, "SHAPE_REPRESENTATION") ||
           name_starts_with(type, "TESSELLATED_SHAPE_REPRESENTATION");
}

static bool is_tessellation(const char *type) {
    return strcmp(type, "COORDINATES_LIST") == 0 || strstr(type, "TRIANGULATED_") ||
           (name_starts_with(type, "TESSELLATED_") && !is_representation(type) &&
            !strstr(type, "ANNOTATION"));
}

static int by_id(const void *first, const void *second) {
    const record *a = first, *b = second;
    return (a->id > b->id) - (a->id < b->id);
}

static int by_start(const void *first, const void *second) {
    const record *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

static ssk_status list_records(reading *job, const char *at) {
    for (const char *end; *(at = skip_blanks(at)); at = end + (*end != '\0')) {
        char type[TYPE_SIZE];
        end = skip_to(at, "");
        const char *sign = *at == '#' ? skip_blanks(at + 1 + strspn(at + 1, "0123456789")) : at;
        if (*at != '#' || *sign != '=')
            continue;
        record entity = {.id = as_whole(at + 1), .start = at, .type = skip_blanks(sign + 1), .end = end};
        job->highest_id = MAX(job->highest_id, entity.id);
        entity.values = skip_blanks(entity.type + strlen(type_of(&entity, type)));
        if (!is_tessellation(type) && !is_representation(type))
            continue;
        TRY(RESERVE(job->records, job->record_capacity, job->record_count + 1));
        job->records[job->record_count++] = entity;
    }
    return SSK_OK;
}

static record *find_record(const reading *job, const char *value) {
    record sought = {.id = value && *value == '#' ? as_whole(value + 1) : 0};
    return bsearch(&sought, job->records, job->record_count, sizeof sought, by_id);
}

/* ---- Triangles ---- */

static ssk_status ill_formed(const record *entity) {
    return FAIL(SSK_DAMAGED, "its tessellated entity #%zu is ill-formed", entity->id);
}

static ssk_status read_points(reading *job, record *list) {
    list->first_point = job->point_count;
    for (const char *triple = first_in(value_at(list, 2)); triple;
         triple = next_value(triple), list->point_count++) {
        point added = {0};
        const char *value = first_in(triple);
        for (int axis = 0; axis < 3; axis++, value = next_value(value))
            if (!as_number(value, added.at + axis))
                return ill_formed(list);
        TRY(RESERVE(job->points, job->point_capacity, job->point_count + 1));
        job->points[job->point_count++] = added;
    }
    return SSK_OK;
}

static ssk_status find_vertex(reading *job, const record *list, size_t number, uint32_t *vertex) {
    ready_mesh *mesh = job->found->meshes + job->found->count - 1;
    if (job->pick_count)
        number = number - 1 < job->pick_count ? job->picks[number - 1] : 0;
    if (number - 1 >= list->point_count)
        return FAIL(SSK_DAMAGED, "a tessellated face names a vertex that does not exist");
    point *corner = job->points + list->first_point + number - 1;
    if (corner->group != mesh->group) {
        corner->group = mesh->group;
        corner->vertex = (uint32_t)job->store->graph.groups[mesh->group].vertices;
        TRY(store_add_vertex(job->store, corner->at));
        for (int axis = 0; axis < 3; axis++) {
            mesh->low[axis] = MIN(mesh->low[axis], corner->at[axis]);
            mesh->high[axis] = MAX(mesh->high[axis], corner->at[axis]);
        }
    }
    *vertex = corner->vertex;
    return SSK_OK;
}

/* A list of strips or of fans. A triangle is either. */
static ssk_status add_runs(reading *job, const record *list, const char *runs, bool are_fans) {
    for (const char *run = first_in(runs); run; run = next_value(run)) {
        uint32_t corners[3] = {0};
        size_t place = 0;
        for (const char *value = first_in(run); value; value = next_value(value), place++) {
            TRY(find_vertex(job, list, as_whole(value), corners + 2));
            if (place >= 2)
                TRY(store_add_face(job->store, corners, 3));
            corners[are_fans ? place > 0 : place % 2] = corners[2];
        }
    }
    return SSK_OK;
}

/* Name, coordinates, count, normals, a face's link, picks; then triangles, or strips and fans. */
static ssk_status add_surface(reading *job, const record *surface, bool is_face) {
    record *list = find_record(job, value_at(surface, 1));
    const char *picks = value_at(surface, is_face ? 5 : 4), *runs = next_value(picks);
    if (!list || !name_starts_with(list->type, "COORDINATES_LIST") || !runs)
        return ill_formed(surface);
    if (!list->point_count)
        TRY(read_points(job, list));
    job->pick_count = 0;
    for (const char *value = first_in(picks); value; value = next_value(value)) {
        TRY(RESERVE(job->picks, job->pick_capacity, job->pick_count + 1));
        job->picks[job->pick_count++] = as_whole(value);
    }
    TRY(add_runs(job, list, runs, false));
    return add_runs(job, list, next_value(runs), true);
}

static ssk_status add_item(reading *job, record *item, int depth) {
    char buffer[TYPE_SIZE];
    const char *type = type_of(item, buffer);
    size_t group = job->store->graph.group_count - 1;
    if (item->group == group)
        return SSK_OK;
    item->group = group;
    type += name_starts_with(type, "COMPLEX_") ? strlen("COMPLEX_") : 0;
    bool is_face = strcmp(type, "TRIANGULATED_FACE") == 0;
    if (is_face || strcmp(type, "TRIANGULATED_SURFACE_SET") == 0)
        return add_surface(job, item, is_face);
    if (name_ends_with(type, "EDGE") || name_ends_with(type, "VERTEX") || name_ends_with(type, "WIRE") ||
        name_ends_with(type, "CURVE_SET") || name_ends_with(type, "POINT_SET"))
        return SSK_OK;
    if (strcmp(type, "TESSELLATED_SOLID") != 0 && strcmp(type, "TESSELLATED_SHELL") != 0 &&
        strcmp(type, "TESSELLATED_GEOMETRIC_SET") != 0)
        return FAIL(SSK_UNSUPPORTED, "its tessellated entity #%zu is a %s, which is not supported", item->id,
                    buffer);
    for (const char *value = first_in(value_at(item, 1)); value; value = next_value(value)) {
        record *child = find_record(job, value);
        TRY(child && depth < MAX_DEPTH ? add_item(job, child, depth + 1) : ill_formed(item));
    }
    return SSK_OK;
}

static ssk_status add_mesh(reading *job, record *item) {
    ready_list *found = job->found;
    const char *link = value_at(item, 2);
    ready_mesh added = {.low = {INFINITY, INFINITY, INFINITY},
                        .high = {-INFINITY, -INFINITY, -INFINITY},
                        .is_body = name_starts_with(item->type, "TESSELLATED_S")};
    added.is_copy = added.is_body && link && *link == '#';
    TRY(store_add_group(job->store, &added.group));
    TRY(ready_add(found, added));
    item->ready = found->count;
    return add_item(job, item, 0);
}

static ssk_status add_meshes(reading *job) {
    char type[TYPE_SIZE];
    qsort(job->records, job->record_count, sizeof *job->records, by_id);
    for (const record *holder = job->records; holder < job->records + job->record_count; holder++) {
        const char *value = is_representation(type_of(holder, type)) ? first_in(value_at(holder, 1)) : NULL;
        for (; value; value = next_value(value)) {
            record *item = find_record(job, value);
            if (item && !item->ready && is_tessellation(type_of(item, type)))
                TRY(add_mesh(job, item));
        }
    }
    return SSK_OK;
}

/* ---- What OpenCASCADE is given ---- */

static void write_stand_in(const reading *job, const record *entity, FILE *out) {
    char type[TYPE_SIZE];
    size_t unit = job->highest_id + entity->ready;
    if (entity->ready) {
        fprintf(out, "#%zu=CARTESIAN_POINT('',(1.,0.,0.));#%zu=GEOMETRIC_SET('" STAND_IN "%zu',(#%zu))", unit,
                entity->id, entity->ready - 1, unit);
    } else if (is_tessellation(type_of(entity, type))) {
        fprintf(out, "#%zu=TESSELLATED_ITEM('')", entity->id);
    } else if (name_starts_with(type, "TESSELLATED_")) {
        const char *context = value_at(entity, 2), *end = context ? skip_to(context, ",)") : entity->values;
        fprintf(out, "#%zu=SHAPE_REPRESENTATION%.*s)", entity->id, (int)(end - entity->values),
                entity->values);
    } else {
        fwrite(entity->start, 1, (size_t)(entity->end - entity->start), out);
    }
}

static void write_stand_ins(const void *user, ssk_buffer text, FILE *out) {
    const reading *job = user;
    const char *at = text.bytes;
    for (const record *entity = job->records; entity < job->records + job->record_count; at = entity++->end) {
        fwrite(at, 1, (size_t)(entity->start - at), out);
        write_stand_in(job, entity, out);
    }
    fputs(at, out);
}

static ssk_status take_meshes(reading *job, ssk_buffer *text) {
    TRY(list_records(job, text->bytes));
    if (!job->records)
        return SSK_OK;
    TRY(add_meshes(job));
    qsort(job->records, job->record_count, sizeof *job->records, by_start);
    return job->found->count ? ready_rewrite(text, write_stand_ins, job) : SSK_OK;
}

ssk_status step_take_meshes(ssk_buffer *text, mesh_store *store, ready_list *found) {
    reading job = {.store = store, .found = found};
    /* A file that is cut short is left for the check that says so. */
    if (!strstr(text->bytes, "TRIANGULATED_") || !strstr(text->bytes, "END-ISO-10303-21"))
        return SSK_OK;
    ssk_status status = take_meshes(&job, text);
    free(job.records);
    free(job.points);
    free(job.picks);
    return status;
}
