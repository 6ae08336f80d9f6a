#include "formats/scene/fbx_nodes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

placement fbx_placement(const struct aiMatrix4x4 *m) {
    return (placement){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

double fbx_setting(const struct aiMetadata *settings, const char *name, double otherwise) {
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = settings->mValues + i;
        if (strcmp(settings->mKeys[i].data, name) == 0)
            return entry->mType == AI_INT32    ? (double)*(const int32_t *)entry->mData
                   : entry->mType == AI_BOOL   ? *(const bool *)entry->mData
                   : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
                   : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                               : otherwise;
    }
    return otherwise;
}

/* Assimp makes a node of each of its steps, above the model's own, and undoes them below. */
static bool is_geometric_step(const fbx_node *node) {
    const char *mark = strstr(node->source->mName.data, "_$AssimpFbx$_Geometric");
    return mark && !strstr(mark, "Inverse");
}

placement fbx_mesh_to_model(const fbx_nodes *all, const fbx_node *holder) {
    placement where = placement_scaling(1);
    for (size_t step = holder->parent; step && is_geometric_step(all->nodes + step);
         step = all->nodes[step].parent)
        where = placement_join(&all->nodes[step].local, &where);
    return where;
}

/* By the names that Unreal Engine and Godot go by. */
static bool is_hull(const char *name) {
    static const char *const starts[] = {"UCX_", "UBX_", "USP_", "UCP_", "MCDCX_"};
    const char *colon = strrchr(name, ':'); /* after Maya's namespaces */
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (strncmp(colon ? colon + 1 : name, starts[i], strlen(starts[i])) == 0)
            return true;
    return strstr(name, "-colonly") || strstr(name, "-convcolonly");
}

/* "Chair_LOD2", or Maya's "LOD_2". */
static void find_level(fbx_node *node) {
    const char *name = node->source->mName.data, *digits = strchr(name, '\0');
    node->stem = (size_t)(digits - name);
    while (digits > name && isdigit((unsigned char)digits[-1]))
        digits--;
    size_t end = (size_t)(digits - name) - (digits > name && digits[-1] == '_');
    if (*digits && end >= 3 && strncasecmp(name + end - 3, "LOD", 3) == 0 &&
        (end == 3 || !isalpha((unsigned char)name[end - 4]))) {
        node->stem = end == 3 ? 0 : end - 4;
        node->level = strtoul(digits, NULL, 10);
    }
}

static size_t count_nodes(const struct aiNode *node) {
    size_t count = 1;
    for (unsigned c = 0; c < node->mNumChildren; c++)
        count += count_nodes(node->mChildren[c]);
    return count;
}

static void add_node(fbx_nodes *all, const struct aiNode *source, size_t parent, fbx_role role,
                     const fbx_models *detail_groups) {
    size_t number = all->count++;
    fbx_node *node = all->by_name[number] = all->nodes + number;
    *node = (fbx_node){.source = source, .parent = parent, .role = role};
    node->local = number ? fbx_placement(&source->mTransformation) : placement_scaling(1);
    node->world = number ? placement_join(&all->nodes[parent].world, &node->local) : node->local;
    find_level(node);
    if (is_hull(source->mName.data))
        node->role = FBX_STAND_IN;
    if (fbx_setting(source->mMetaData, "Visibility", 1) <= 0 ||
        fbx_setting(source->mMetaData, "Show", 1) <= 0)
        node->role = FBX_HIDDEN;
    bool shows_first = fbx_has_model(detail_groups, source->mName.data);
    for (unsigned c = 0; c < source->mNumChildren; c++)
        add_node(all, source->mChildren[c], number, c && shows_first ? FBX_STAND_IN : FBX_SHOWN,
                 detail_groups);
}

static int by_stem(const fbx_node *a, const fbx_node *b) {
    return a->stem != b->stem ? (a->stem > b->stem) - (a->stem < b->stem)
                              : memcmp(a->source->mName.data, b->source->mName.data, a->stem);
}

static int by_level(const void *first, const void *second) {
    const fbx_node *a = *(fbx_node *const *)first, *b = *(fbx_node *const *)second;
    int order = by_stem(a, b);
    return order ? order : (a->level > b->level) - (a->level < b->level);
}

static int by_name(const void *first, const void *second) {
    return strcmp((*(fbx_node *const *)first)->source->mName.data,
                  (*(fbx_node *const *)second)->source->mName.data);
}

static bool has_level(const fbx_node *node) { return node->stem < node->source->mName.length; }

/* A mesh named "Chair" is the finest level of "Chair_LOD1"; an empty node of that name only holds them. */
static void keep_finest_levels(fbx_nodes *all) {
    const fbx_node *finest = NULL;
    qsort(all->by_name, all->count, sizeof(fbx_node *), by_level);
    for (size_t n = 0; n < all->count; n++) {
        fbx_node *node = all->by_name[n];
        if (node->role != FBX_SHOWN || (!has_level(node) && !node->source->mNumMeshes))
            continue;
        if (!finest || by_stem(finest, node) != 0)
            finest = node;
        else if (node->level > finest->level)
            node->role = FBX_STAND_IN;
    }
}

bool fbx_nodes_list(fbx_nodes *all, const struct aiNode *root, const fbx_models *detail_groups) {
    size_t count = count_nodes(root);
    all->nodes = calloc(count, sizeof *all->nodes);
    all->by_name = calloc(count, sizeof(fbx_node *));
    if (!all->nodes || !all->by_name)
        return false;
    add_node(all, root, 0, FBX_SHOWN, detail_groups);
    keep_finest_levels(all);
    all->last_shown = FBX_HIDDEN;
    for (fbx_node *node = all->nodes; node < all->nodes + count; node++) {
        if (all->nodes[node->parent].role > node->role)
            node->role = all->nodes[node->parent].role;
        if (node->source->mNumMeshes && node->role < all->last_shown)
            all->last_shown = node->role;
    }
    qsort(all->by_name, count, sizeof(fbx_node *), by_name);
    return true;
}

void fbx_nodes_free(fbx_nodes *unused) {
    free(unused->nodes);
    free(unused->by_name);
}

static int name_against_node(const void *name, const void *node) {
    return strcmp(name, (*(fbx_node *const *)node)->source->mName.data);
}

const fbx_node *fbx_node_named(const fbx_nodes *all, const char *name) {
    fbx_node *const *found = bsearch(name, all->by_name, all->count, sizeof(fbx_node *), name_against_node);
    return found ? *found : NULL;
}
