#include "formats/scene/scene.h"

#include "base/memory.h"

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
    graph->links[graph->link_count++] = (scene_link){child, 0, where ? *where : placement_scaling(1)};
    scene_group *holder = graph->groups + parent;
    *(holder->last_link ? &graph->links[holder->last_link - 1].next : &holder->first_link) =
        graph->link_count;
    holder->last_link = graph->link_count;
    return SSK_OK;
}

static ssk_status find_load(scene *graph, scene_group *group, int level) {
    if (group->load.depth < 0)
        return FAIL(SSK_DAMAGED, "an object of its scene contains itself");
    if (level + MAX(group->load.depth, 1) > MAX_DEPTH)
        return too_many(MAX_DEPTH, "levels");
    if (group->load.depth)
        return SSK_OK;
    scene_load load = {1, (double)group->vertices, (double)group->triangles, 1};
    group->load.depth = -1;
    for (size_t link = group->first_link; link; link = graph->links[link - 1].next) {
        scene_group *child = graph->groups + graph->links[link - 1].child;
        TRY(find_load(graph, child, level + 1));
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

ssk_status scene_check(scene *graph) { return find_load(graph, graph->groups, 0); }

static ssk_status draw_group(const scene *graph, size_t group, const placement *where, scene_drawer *draw,
                             void *user) {
    if (graph->groups[group].vertices)
        TRY(draw(user, group, where));
    for (size_t link = graph->groups[group].first_link; link; link = graph->links[link - 1].next) {
        placement joined = placement_join(where, &graph->links[link - 1].where);
        TRY(draw_group(graph, graph->links[link - 1].child, &joined, draw, user));
    }
    return SSK_OK;
}

ssk_status scene_draw(scene *graph, scene_drawer *draw, void *user) {
    placement unmoved = placement_scaling(1);
    TRY(scene_check(graph));
    if (!graph->groups->load.vertices)
        return FAIL(SSK_UNSUPPORTED, "its scene holds no faces or points");
    return draw_group(graph, 0, &unmoved, draw, user);
}

void scene_free(scene *unused) {
    free(unused->groups);
    free(unused->links);
}
