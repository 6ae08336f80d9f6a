#include "formats/scene/scene.h"

#include "base/file.h"
#include "base/memory.h"

#include <string.h>

enum { MAX_DEPTH = 1000, MAX_PLACED = 1000000, MAX_TRIANGLES = 100000000, MAX_VERTICES = 3 * MAX_TRIANGLES };

typedef struct scene_link {
    size_t child, next;
    placement where;
} scene_link;

static ssk_status too_many(int limit, const char *things) {
    return FAIL(SSK_UNSUPPORTED, "its scene has more than the limit of %d %s", limit, things);
}

ssk_status scene_add_group(scene *graph, size_t *group) {
    if (graph->group_count == MAX_PLACED)
        return too_many(MAX_PLACED, "objects");
    TRY(RESERVE(graph->groups, graph->group_capacity, graph->group_count + 1));
    graph->groups[ *group = graph->group_count++] = (scene_group){0};
    return SSK_OK;
}

ssk_status scene_add_link(scene *graph, size_t parent, size_t child, const placement *where) {
    if (graph->link_count == MAX_PLACED)
        return too_many(MAX_PLACED, "objects");
    TRY(RESERVE(graph->links, graph->link_capacity, graph->link_count + 1));
    graph->links[graph->link_count++] =
        (scene_link){.child = child, .where = where ? *where : placement_scaling(1)};
    scene_group *holder = graph->groups + parent;
    *(holder->last_link ? &graph->links[holder->last_link - 1].next : &holder->first_link) =
        graph->link_count;
    holder->last_link = graph->link_count;
    return SSK_OK;
}

ssk_status scene_name(scene *graph, size_t group, const char *name) {
    size_t length = strnlen(name, (size_t)2 * SHAPE_NAME_SIZE), start = MAX(graph->names_size, 1);
    if (!length)
        return SSK_OK;
    TRY(RESERVE(graph->names, graph->names_capacity, start + length + 1));
    *(char *)mempcpy(graph->names + start, name, length) = '\0';
    graph->groups[group].name = start;
    graph->names_size = start + length + 1;
    return SSK_OK;
}

static uint64_t with_link(uint64_t likeness, uint64_t child, const placement *where) {
    return hash_bytes((uint64_t[]){likeness, child, hash_bytes(where, sizeof *where).low},
                      sizeof(uint64_t[3]))
        .low;
}

static ssk_status find_load(scene *graph, scene_group *group, int level) {
    if (group->load.depth < 0)
        return FAIL(SSK_DAMAGED, "an object of its scene contains itself");
    if (level + MAX(group->load.depth, 1) > MAX_DEPTH)
        return too_many(MAX_DEPTH, "levels");
    if (group->load.depth)
        return SSK_OK;
    scene_load load = {
        .groups = 1, .vertices = (double)group->vertices, .triangles = (double)group->triangles, .depth = 1};
    group->load.depth = -1;
    if (!group->vertices)
        group->likeness = 0;
    else if (!group->likeness)
        group->likeness = (uint64_t)(group - graph->groups) + 1;
    for (size_t link = group->first_link; link; link = graph->links[link - 1].next) {
        scene_group *child = graph->groups + graph->links[link - 1].child;
        TRY(find_load(graph, child, level + 1));
        group->likeness = with_link(group->likeness, child->likeness, &graph->links[link - 1].where);
        load.groups += child->load.groups;
        load.vertices += child->load.vertices;
        load.triangles += child->load.triangles;
        load.depth = MAX(load.depth, child->load.depth + 1);
    }
    group->load = load;
    return load.groups > MAX_PLACED         ? too_many(MAX_PLACED, "objects")
           : load.triangles > MAX_TRIANGLES ? too_many(MAX_TRIANGLES, "triangles")
           : load.vertices > MAX_VERTICES   ? too_many(MAX_VERTICES, "vertices")
                                            : SSK_OK;
}

enum { PART_SLOTS = 1 << 16 };
_Static_assert(PART_SLOTS > 2 * SHAPE_MAX_PARTS, "the table of parts stays sparse");

typedef struct {
    uint64_t key; /* 0 in a free slot */
    uint32_t part;
} known_part;

typedef struct {
    const scene *graph;
    scene_drawer *draw;
    void *user;
    builder *build; /* NULL where parts do not matter */
    known_part *known;
} drawing;

/* Placings are of one part if they hold the same, and differ only in how they are turned and moved. */
static uint64_t part_key(const scene *graph, const scene_group *group, placement where) {
    while (!group->vertices && group->first_link && group->first_link == group->last_link) {
        const scene_link *only = graph->links + group->first_link - 1;
        placement_append(&where, only->where);
        group = graph->groups + only->child;
    }
    vector3 axes[3];
    double size = 0, stretch[3][3 + 1] = {{0}};
    for (int c = 0; c < 3; c++) {
        axes[c] = (vector3){where.rows[0][c], where.rows[1][c], where.rows[2][c]};
        size += vector3_dot(axes[c], axes[c]) / 3;
    }
    /* To a part in a thousand. Adding zero turns -0 into 0. */
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 3; c++)
            stretch[r][c] = round(500 * vector3_dot(axes[r], axes[c]) / size) + 0.0;
    stretch[0][3] = round(500 * log(size)) + 0.0;
    stretch[1][3] = vector3_dot(axes[0], vector3_cross(axes[1], axes[2])) < 0;
    return (hash_bytes(stretch, sizeof stretch).low ^ hash_bytes(&group->likeness, sizeof(uint64_t)).low) | 1;
}

static ssk_status end_placing(const drawing *job, uint64_t key, size_t name) {
    size_t slot = key / 2 % PART_SLOTS;
    while (job->known[slot].key && job->known[slot].key != key)
        slot = (slot + 1) % PART_SLOTS;
    uint32_t part = job->known[slot].key ? job->known[slot].part : SHAPE_NEW_PART;
    TRY(builder_end_placing(job->build, &part, name ? job->graph->names + name : ""));
    if (part != SHAPE_NEW_PART)
        job->known[slot] = (known_part){.key = key, .part = part};
    return SSK_OK;
}

static ssk_status draw_group(const drawing *job, size_t number, const placement *where, size_t name,
                             bool in_part) {
    const scene *graph = job->graph;
    const scene_group *group = graph->groups + number;
    bool is_part = group->is_part && !in_part;
    name = group->name ? group->name : name;
    if (is_part)
        TRY(builder_begin_placing(job->build));
    if (group->vertices)
        TRY(job->draw(job->user, number, where));
    for (size_t link = group->first_link; link; link = graph->links[link - 1].next) {
        placement joined = placement_join(where, &graph->links[link - 1].where);
        TRY(draw_group(job, graph->links[link - 1].child, &joined, name, in_part || is_part));
    }
    return is_part ? end_placing(job, part_key(graph, group, *where), name) : SSK_OK;
}

ssk_status scene_visit(scene *graph, size_t top, const placement *where, scene_drawer *draw, void *user) {
    TRY(find_load(graph, graph->groups + top, 0));
    return draw_group(&(drawing){.graph = graph, .draw = draw, .user = user}, top, where, 0, true);
}

ssk_status scene_draw(scene *graph, scene_drawer *draw, void *user, builder *build) {
    placement unmoved = placement_scaling(1);
    /* The scene may have changed since a visit. */
    for (size_t g = 0; g < graph->group_count; g++)
        graph->groups[g].load = (scene_load){0};
    TRY(find_load(graph, graph->groups, 0));
    if (!graph->groups->load.vertices)
        return FAIL(SSK_UNSUPPORTED, "its scene holds no faces or points");
    drawing job = {
        .graph = graph, .draw = draw, .user = user, .build = build, .known = NEW(known_part, PART_SLOTS)};
    ssk_status status = job.known ? draw_group(&job, 0, &unmoved, 0, false) : SSK_NO_MEMORY;
    free(job.known);
    return status;
}

void scene_free(scene *unused) {
    free(unused->groups);
    free(unused->links);
    free(unused->names);
}
