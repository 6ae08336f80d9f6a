/* What is not plainly a mesh stays in the text, for Assimp. */
#include "formats/scene/fbx_text.h"

#include "base/memory.h"
#include "formats/input.h"
#include "formats/scene/names.h"

#include <string.h>

/* "KEY: VALUES { ... }", with the key and the first brace on one line. */
typedef struct {
    const char *key, *open, *close;
} block;

typedef struct {
    mesh_store *store;
    ready_list *found;
    block *taken; /* one for each of `found` */
    uint32_t *corners;
    size_t taken_count, taken_capacity, corner_capacity;
    size_t numbers;     /* so far in the present array */
    bool has_deformers; /* and so its meshes are only checked */
} reading;

/* ---- The text ---- */

/* Steps over strings and comments. */
static const char *next_brace(const char *at) {
    while (*(at += strcspn(at, "{}\";")) == '"' || *at == ';') {
        at += 1 + strcspn(at + 1, *at == '"' ? "\"" : "\r\n");
        at += *at != '\0';
    }
    return at;
}

/* Finds the next block from `at` on that is no deeper. */
static bool next_block(const char *at, block *found) {
    found->key = found->close = found->open = next_brace(at);
    if (*found->open != '{')
        return false;
    while (found->key > at && !is_line_end(found->key[-1]))
        found->key--;
    found->key += strspn(found->key, " \t");
    for (size_t depth = 1; depth && *(found->close = next_brace(found->close + 1));)
        depth = *found->close == '{' ? depth + 1 : depth - 1;
    return *found->close;
}

static bool find_block(const char *at, const char *key, block *found) {
    for (; next_block(at, found); at = found->close + 1)
        if (name_starts_with(found->key, key))
            return true;
    return false;
}

static void skip_separators(input *in) {
    while (*in->at == ',' || *in->at == ' ' || *in->at == '\t' || is_line_end(*in->at))
        in->at++;
}

static bool next_number(reading *job, input *in, double *value) {
    skip_separators(in);
    return input_number(in, value) && ++job->numbers;
}

/* ---- Meshes ---- */

static ssk_status add_vertices(reading *job, input *in) {
    for (double p[3]; next_number(job, in, p) && next_number(job, in, p + 1) && next_number(job, in, p + 2);)
        TRY(store_add_vertex(job->store, p));
    return SSK_OK;
}

/* A face's last corner is written as its complement. */
static ssk_status add_faces(reading *job, input *in) {
    size_t count = 0;
    for (double corner; next_number(job, in, &corner);) {
        double vertex = corner < 0 ? -1 - corner : corner;
        TRY(RESERVE(job->corners, job->corner_capacity, count + 1));
        job->corners[count++] = vertex >= 0 && vertex < UINT32_MAX ? (uint32_t)vertex : UINT32_MAX;
        if (corner < 0) {
            TRY(store_add_face(job->store, job->corners, count));
            count = 0;
        }
    }
    return SSK_OK;
}

/* "KEY: *COUNT { a: NUMBERS }". Meanwhile a zero stands for the last brace, which would not end a number. */
static ssk_status read_array(reading *job, block array, ssk_status (*add)(reading *job, input *in)) {
    input in = {.at = (char *)array.open + 1, .separator = ','};
    char *end = (char *)array.close;
    *end = '\0';
    job->numbers = 0;
    skip_separators(&in);
    ssk_status status = input_prefix(&in, "a:") ? add(job, &in) : SSK_OK;
    *end = '}';
    const char *count = memchr(array.key, '*', (size_t)(array.open - array.key));
    if (count && job->numbers > strtoull(count + 1, NULL, 10))
        return FAIL(SSK_DAMAGED,
                    "a mesh has more numbers than it states, as with decimal commas; save it as binary FBX");
    TRY(status);
    return in.at == end ? SSK_OK : FAIL(SSK_DAMAGED, "an FBX mesh holds what is no number");
}

static ssk_status take_mesh(reading *job, block mesh) {
    block vertices, faces;
    size_t group;
    if (!memchr(mesh.key, ',', (size_t)(mesh.open - mesh.key)) ||
        !find_block(mesh.open + 1, "Vertices:", &vertices) ||
        !find_block(mesh.open + 1, "PolygonVertexIndex:", &faces))
        return SSK_OK;
    TRY(store_add_group(job->store, &group));
    TRY(read_array(job, vertices, add_vertices));
    TRY(read_array(job, faces, add_faces));
    if (job->has_deformers || !job->store->graph.groups[group].triangles)
        return SSK_OK;
    TRY(RESERVE(job->taken, job->taken_capacity, job->taken_count + 1));
    job->taken[job->taken_count++] = mesh;
    return ready_add(job->found, (ready_mesh){.group = group});
}

/* Each stand-in keeps its mesh's id, and its count of lines, which Assimp's messages go by. */
static void write_stand_ins(const void *user, ssk_buffer text, FILE *out) {
    const reading *job = user;
    const char *start = text.bytes, *at = start;
    for (size_t m = 0; m < job->taken_count; at = job->taken[m++].close) {
        block mesh = job->taken[m];
        fwrite(at, 1, (size_t)(strchr(mesh.key, ',') - at), out);
        fprintf(out, ", \"Geometry::" STAND_IN "%zu\", \"Mesh\" { ", m);
        fputs("Vertices: *9 { a: 0,0,0,1,0,0,0,1,0 } PolygonVertexIndex: *3 { a: 0,1,-3 } ", out);
        for (at = mesh.open; (at = memchr(at, '\n', (size_t)(mesh.close - at))); at++)
            fputc('\n', out);
    }
    fwrite(at, 1, text.size - (size_t)(at - start), out);
}

static ssk_status take_meshes(reading *job, ssk_buffer *text) {
    block objects;
    if (!find_block(text->bytes, "Objects:", &objects))
        return SSK_OK;
    job->has_deformers = find_block(objects.open + 1, "Deformer:", &(block){0});
    for (block mesh = {.close = objects.open}; find_block(mesh.close + 1, "Geometry:", &mesh);)
        TRY(take_mesh(job, mesh));
    return job->taken_count ? ready_rewrite(text, write_stand_ins, job) : SSK_OK;
}

ssk_status fbx_take_meshes(ssk_buffer *text, mesh_store *store, ready_list *found) {
    reading job = {.store = store, .found = found};
    ssk_status status = take_meshes(&job, text);
    free(job.taken);
    free(job.corners);
    return status;
}
