#include "formats/scene/collada_tree.h"

#include "base/file.h"
#include "base/memory.h"

#include "formats/scene/names.h"

#include <float.h>

enum { MAX_ELEMENTS = 10000000, MAX_VALUES = 300000000, WORD_SIZE = 256 };
typedef enum { NO_TEXT, NUMBERS, NAMES } text_kind;

static const char *const kept[][40] = {
    [NO_TEXT] = {"COLLADA",
                 "accessor",
                 "asset",
                 "brep",
                 "controller",
                 "geometry",
                 "input",
                 "instance_controller",
                 "instance_geometry",
                 "instance_node",
                 "instance_visual_scene",
                 "joints",
                 "library_controllers",
                 "library_geometries",
                 "library_nodes",
                 "library_visual_scenes",
                 "lookat",
                 "mesh",
                 "morph",
                 "node",
                 "param",
                 "ph",
                 "polygons",
                 "polylist",
                 "scene",
                 "skew",
                 "skin",
                 "source",
                 "technique_common",
                 "triangles",
                 "trifans",
                 "tristrips",
                 "unit",
                 "vertex_weights",
                 "vertices",
                 "visual_scene"},
    [NUMBERS] = {"p", "h", "bind_shape_matrix", "float_array", "matrix", "rotate", "scale", "translate", "v",
                 "vcount"},
    [NAMES] = {"IDREF_array", "Name_array", "skeleton", "up_axis"},
};

typedef struct {
    collada_tree *tree;
    size_t open, skipped_levels;
    text_kind text;
    char word[WORD_SIZE];
    size_t length;
    ssk_status status; /* of the callbacks that cannot fail */
} parsing;

/* Only the start of a long name counts, since a word of text keeps no more. References are URIs, and some
 * exporters percent-encode ids to match, so both are decoded. */
uint64_t collada_hash(const char *name) {
    char start[WORD_SIZE - 1], plain[WORD_SIZE];
    name += *name == '#';
    if (!*name)
        return 0;
    if (!strchr(name, '%'))
        return hash_bytes(name, strnlen(name, sizeof start - 1)).low;
    *(char *)mempcpy(start, name, strnlen(name, sizeof start - 1)) = '\0';
    name = name_from_uri(start, plain, sizeof plain) ? plain : start;
    return hash_bytes(name, strlen(name)).low;
}

static const char *kept_name(const char *element, text_kind *text) {
    for (int kind = NAMES; kind >= NO_TEXT; kind--)
        for (const char *const *name = kept[kind]; *name; name++)
            if (xml_is(*name, element)) {
                *text = (text_kind)kind;
                return *name;
            }
    return NULL;
}

static ssk_status add_value(collada_tree *tree, collada_value value) {
    if (tree->value_count == MAX_VALUES)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d numbers", MAX_VALUES);
    TRY(RESERVE(tree->values, tree->value_capacity, tree->value_count + 1));
    tree->values[tree->value_count++] = value;
    tree->elements[tree->element_count - 1].value_count++;
    return SSK_OK;
}

static collada_value as_number(const char *text) {
    double number;
    return (collada_value){.number = text_numbers(text, 1, &number) ? number : DBL_MAX};
}

static void end_word(parsing *job) {
    job->word[job->length] = '\0';
    if (job->length && job->status == SSK_OK)
        job->status =
            add_value(job->tree, job->text == NAMES ? (collada_value){.name = collada_hash(job->word)}
                                                    : as_number(job->word));
    job->length = 0;
}

static void on_text(void *user, const char *text, int length) {
    parsing *job = user;
    for (int i = 0; job->text != NO_TEXT && i < length; i++)
        if ((unsigned char)text[i] <= ' ')
            end_word(job);
        else if (job->length < WORD_SIZE - 1)
            job->word[job->length++] = text[i];
}

static ssk_status add_title(collada_tree *tree, collada_element *node, const char **attributes) {
    const char *title = xml_attribute(attributes, node->has_name ? "name" : "id");
    size_t length = strnlen(title, WORD_SIZE);
    node->title = MAX(tree->titles_size, 1);
    TRY(RESERVE(tree->titles, tree->titles_capacity, node->title + length + 1));
    *(char *)mempcpy(tree->titles + node->title, title, length) = '\0';
    tree->titles_size = node->title + length + 1;
    return SSK_OK;
}

static ssk_status add_element(collada_tree *tree, const char *name, size_t parent, const char **attributes) {
    const char *url = xml_attribute(attributes, "url"), *meter = xml_attribute(attributes, "meter");
    collada_element added = {.name = name,
                             .parent = parent,
                             .id = collada_hash(xml_attribute(attributes, "id")),
                             .sid = collada_hash(xml_attribute(attributes, "sid")),
                             .target = collada_hash(*url ? url : xml_attribute(attributes, "source")),
                             .semantic = collada_hash(xml_attribute(attributes, "semantic")),
                             .target_is_elsewhere = *url && *url != '#',
                             .has_name = *xml_attribute(attributes, "name"),
                             .stride = 1,
                             .first_value = tree->value_count};
    text_count(xml_attribute(attributes, "count"), &added.count);
    text_count(xml_attribute(attributes, "offset"), &added.offset);
    text_count(xml_attribute(attributes, "stride"), &added.stride);
    if (tree->element_count == MAX_ELEMENTS)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d elements", MAX_ELEMENTS);
    if (xml_is(name, "node") || xml_is(name, "geometry"))
        TRY(add_title(tree, &added, attributes));
    if (added.id)
        TRY(xml_label_add(&tree->ids, (xml_label){added.id, collada_hash(name), tree->element_count}));
    TRY(RESERVE(tree->elements, tree->element_capacity, tree->element_count + 1));
    tree->elements[tree->element_count++] = added;
    return *meter ? add_value(tree, as_number(meter)) : SSK_OK;
}

static ssk_status on_open(void *user, const char *element, const char **attributes) {
    parsing *job = user;
    TRY(job->status);
    if (!job->tree->element_count && !xml_is(element, "COLLADA"))
        return FAIL(SSK_DAMAGED, "XML, but not COLLADA");
    const char *name = job->skipped_levels || job->text != NO_TEXT ? NULL : kept_name(element, &job->text);
    if (!name) {
        job->skipped_levels++;
        return SSK_OK;
    }
    TRY(add_element(job->tree, name, job->open, attributes));
    job->open = job->tree->element_count - 1;
    return SSK_OK;
}

static ssk_status on_close(void *user, const char *element) {
    parsing *job = user;
    (void)element;
    if (job->skipped_levels) {
        job->skipped_levels--;
        return SSK_OK;
    }
    end_word(job);
    job->text = NO_TEXT;
    job->tree->elements[job->open].end = job->tree->element_count;
    job->open = job->tree->elements[job->open].parent;
    return job->status;
}

ssk_status collada_tree_read(collada_tree *tree, input *in) {
    parsing job = {.tree = tree};
    TRY(RESERVE(tree->values, tree->value_capacity, 1));
    TRY(xml_read(in, "reading COLLADA", MEND_XML,
                 &(xml_listener){.user = &job, .open = on_open, .text = on_text, .close = on_close}));
    return job.status;
}

void collada_tree_free(collada_tree *unused) {
    free(unused->elements);
    free(unused->values);
    free(unused->titles);
    free(unused->ids.labels);
}

collada_element *collada_next(const collada_tree *tree, const collada_element *parent,
                              const collada_element *child) {
    if (!parent)
        return NULL;
    size_t next = child ? child->end : (size_t)(parent - tree->elements) + 1;
    return next < parent->end ? tree->elements + next : NULL;
}

collada_element *collada_child(const collada_tree *tree, const collada_element *parent, const char *name) {
    collada_element *child = NULL;
    while ((child = collada_next(tree, parent, child)) && !xml_is(child->name, name))
        continue;
    return child;
}

collada_element *collada_input(const collada_tree *tree, const collada_element *parent,
                               const char *semantic) {
    uint64_t wanted = collada_hash(semantic);
    collada_element *child = NULL;
    while ((child = collada_next(tree, parent, child)) && child->semantic != wanted)
        continue;
    return child;
}

collada_element *collada_find(collada_tree *tree, uint64_t id, const char *name) {
    const xml_label *found = xml_label_find(&tree->ids, id, collada_hash(name));
    return found ? tree->elements + found->value : NULL;
}
