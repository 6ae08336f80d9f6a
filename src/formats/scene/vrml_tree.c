#include "formats/scene/vrml_tree.h"

#include "base/memory.h"
#include "formats/scene/names.h"

#include <search.h>

enum { MAX_DEPTH = 1000, MAX_NODES = 10000000, MAX_FIELDS = 64, MAX_NUMBERS = 300000000 };
#define BLANKS " \t\r\n,\f\v\x1a"

typedef struct {
    vrml_word name;
    size_t value;
} definition;

typedef struct {
    vrml_tree *tree;
    const char *text;
    vrml_word word;      /* the next; empty at the end */
    void *names, *types; /* search trees: a DEF's node; whether a PROTO may draw */
} parsing;

static void advance(parsing *job) {
    const char *at = job->word.start + job->word.length, *end;
    while (*(at += strspn(at, BLANKS)) == '#')
        at += strcspn(at, "\r\n");
    if (*at == '"') {
        for (end = at + 1; *end && *end != '"';)
            end += *end == '\\' && end[1] ? 2 : 1;
        end += *end != '\0';
    } else {
        size_t length = strcspn(at, BLANKS "{}[]\"#");
        end = at + (length ? length : *at != '\0');
    }
    job->word = (vrml_word){at, (size_t)(end - at)};
}

static vrml_word take(parsing *job) {
    vrml_word taken = job->word;
    advance(job);
    return taken;
}

static bool accept(parsing *job, const char *text) {
    return vrml_is(job->word, text) && (advance(job), true);
}

static ssk_status expected(const parsing *job, const char *what) {
    size_t line = 1;
    if (!job->word.length)
        return FAIL(SSK_DAMAGED, "cut short: expected %s", what);
    for (const char *at = job->text; at < job->word.start; at++)
        line += *at == '\n';
    return FAIL(SSK_DAMAGED, "line %zu: expected %s", line, what);
}

static int by_name(const void *first, const void *second) {
    const definition *a = first, *b = second;
    return a->name.length != b->name.length
               ? (a->name.length > b->name.length) - (a->name.length < b->name.length)
               : memcmp(a->name.start, b->name.start, a->name.length);
}

static definition *look_up(void *const *root, vrml_word name) {
    definition **found = tfind(&(definition){.name = name}, root, by_name);
    return found ? *found : NULL;
}

/* A name may be given again, and then means the latest. */
static ssk_status define(void **root, vrml_word name, size_t value) {
    definition *entry = look_up(root, name);
    if (!entry) {
        if (!(entry = NEW(definition, 1)))
            return SSK_NO_MEMORY;
        entry->name = name;
        if (!tsearch(entry, root, by_name)) {
            free(entry);
            return FAIL(SSK_NO_MEMORY, "out of memory");
        }
    }
    entry->value = value;
    return SSK_OK;
}

static bool may_draw(const parsing *job, vrml_word type) {
    static const char *const drawing[] = {"Shape",      "Inline",    "children",      "IndexedFaceSet",
                                          "Coordinate", "Extrusion", "ElevationGrid", "Box",
                                          "Cone",       "Cylinder",  "Sphere"};
    const definition *declared = look_up(&job->types, type);
    for (size_t i = 0; !declared && i < COUNT_OF(drawing); i++)
        if (vrml_is(type, drawing[i]))
            return true;
    return declared && declared->value;
}

/* Steps over one word, or over brackets and all that they hold. */
static ssk_status skip_value(parsing *job, bool *draws) {
    size_t depth = 0;
    do {
        if (!job->word.length)
            return expected(job, "a closing bracket");
        vrml_word word = take(job);
        depth += vrml_is(word, "{") || vrml_is(word, "[");
        depth -= depth && (vrml_is(word, "}") || vrml_is(word, "]"));
        *draws |= may_draw(job, word);
    } while (depth);
    return SSK_OK;
}

/* Steps over routes and the declarations of types. */
static ssk_status skip_statements(parsing *job) {
    for (;;) {
        bool draws = vrml_is(job->word, "EXTERNPROTO");
        if (accept(job, "ROUTE")) {
            while (job->word.length && !accept(job, "TO"))
                advance(job);
            advance(job);
        } else if (accept(job, "PROTO") || accept(job, "EXTERNPROTO")) {
            vrml_word type = take(job);
            TRY(skip_value(job, &draws));
            TRY(skip_value(job, &draws));
            TRY(define(&job->types, type, draws));
        } else {
            return SSK_OK;
        }
    }
}

static ssk_status add_field(vrml_tree *tree, vrml_field field) {
    TRY(RESERVE(tree->fields, tree->field_capacity, tree->field_count + 2));
    field.first_number = tree->number_count;
    tree->fields[++tree->field_count] = field;
    return SSK_OK;
}

static ssk_status read_node(parsing *job, int depth, size_t *node);

/* `last` is the field's latest use. */
static ssk_status read_use(parsing *job, int depth, size_t field, size_t *last) {
    vrml_tree *tree = job->tree;
    size_t node;
    TRY(read_node(job, depth, &node));
    if (!node)
        return SSK_OK;
    if (tree->use_count == MAX_NODES)
        return FAIL(SSK_UNSUPPORTED, "more than the limit of %d nodes", MAX_NODES);
    TRY(RESERVE(tree->uses, tree->use_capacity, tree->use_count + 2));
    tree->uses[++tree->use_count] = (vrml_use){.node = node};
    *(*last ? &tree->uses[*last].next : &tree->fields[field].first_use) = tree->use_count;
    *last = tree->use_count;
    return SSK_OK;
}

static bool as_number(vrml_word word, double *value) {
    if (vrml_is(word, "TRUE") || vrml_is(word, "FALSE")) {
        *value = *word.start == 'T';
        return true;
    }
    if (word.length > 2 && *word.start == '0' && (word.start[1] | 32) == 'x') {
        *value = (double)strtoul(word.start, NULL, 16);
        return true;
    }
    return name_as_number(word.start, word.length, value);
}

/* Only the fields that make a shape keep their numbers; colours and normals are most of a file. */
static bool keeps_numbers(vrml_word field) {
    static const char *const unused[] = {"vector",        "color", "normalIndex", "colorIndex",
                                         "texCoordIndex", "key",   "keyValue",    "image"};
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        if (vrml_is(field, unused[i]))
            return false;
    return true;
}

static ssk_status read_value(parsing *job, int depth, size_t field) {
    vrml_tree *tree = job->tree;
    bool is_list = accept(job, "["), keeps = keeps_numbers(tree->fields[field].name), has_numbers = false;
    size_t last = 0;
    for (double number; as_number(job->word, &number); advance(job)) {
        has_numbers = true;
        if (!keeps)
            continue;
        if (tree->number_count == MAX_NUMBERS)
            return FAIL(SSK_UNSUPPORTED, "more than the limit of %d numbers", MAX_NUMBERS);
        TRY(RESERVE(tree->numbers, tree->number_capacity, tree->number_count + 1));
        tree->numbers[tree->number_count++] = number;
        tree->fields[field].count++;
    }
    if (has_numbers)
        return !is_list || accept(job, "]") ? SSK_OK : expected(job, "a number");
    do {
        TRY(skip_statements(job));
        if (is_list && accept(job, "]"))
            break;
        if (*job->word.start == '"')
            advance(job);
        else
            TRY(read_use(job, depth, field, &last));
    } while (is_list);
    return SSK_OK;
}

static ssk_status read_fields(parsing *job, int depth, size_t node) {
    vrml_tree *tree = job->tree;
    for (size_t count = 0;; count++) {
        TRY(skip_statements(job));
        if (accept(job, "}"))
            return SSK_OK;
        if (!job->word.length || strchr("{[]\"", *job->word.start) || count == MAX_FIELDS)
            return expected(job, "a field or }");
        TRY(add_field(tree, (vrml_field){.name = take(job), .next = tree->nodes[node].first_field}));
        tree->nodes[node].first_field = tree->field_count;
        TRY(read_value(job, depth, tree->field_count));
    }
}

static ssk_status read_node(parsing *job, int depth, size_t *node) {
    vrml_tree *tree = job->tree;
    vrml_node added = {0};
    *node = 0;
    if (accept(job, "NULL"))
        return SSK_OK;
    if (accept(job, "USE")) {
        const definition *known = look_up(&job->names, job->word);
        if (!known)
            return expected(job, "a name that DEF has given");
        advance(job);
        *node = known->value;
        return SSK_OK;
    }
    if (depth == MAX_DEPTH)
        return FAIL(SSK_UNSUPPORTED, "its scene has more than the limit of %d levels", MAX_DEPTH);
    if (accept(job, "DEF"))
        added.name = take(job);
    added.type = take(job);
    if (!vrml_is(job->word, "{"))
        return expected(job, "a node");
    const definition *declared = look_up(&job->types, added.type);
    added.hides_shapes = declared && declared->value;
    TRY(RESERVE(tree->nodes, tree->node_capacity, tree->node_count + 2));
    tree->nodes[ *node = ++tree->node_count] = added;
    if (declared || vrml_is(added.type, "Script")) {
        TRY(skip_value(job, &tree->nodes[*node].hides_shapes));
        tree->nodes[*node].hides_shapes &= declared != NULL;
    } else {
        advance(job);
        TRY(read_fields(job, depth + 1, *node));
    }
    /* Only now, so that no node holds itself. A script may name the node that it is in, but is not parsed. */
    return added.name.length ? define(&job->names, added.name, *node) : SSK_OK;
}

static ssk_status read_all(parsing *job) {
    TRY(RESERVE(job->tree->numbers, job->tree->number_capacity, 1));
    TRY(add_field(job->tree, (vrml_field){0}));
    advance(job);
    for (size_t last = 0;;) {
        TRY(skip_statements(job));
        if (!job->word.length)
            return SSK_OK;
        TRY(read_use(job, 0, 1, &last));
    }
}

ssk_status vrml_tree_read(vrml_tree *tree, const char *text) {
    parsing job = {.tree = tree, .text = text, .word.start = text};
    ssk_status status = read_all(&job);
    tdestroy(job.names, free);
    tdestroy(job.types, free);
    return status;
}

void vrml_tree_free(vrml_tree *unused) {
    free(unused->nodes);
    free(unused->fields);
    free(unused->uses);
    free(unused->numbers);
}

vrml_field vrml_find(const vrml_tree *tree, const vrml_node *node, const char *name) {
    for (size_t field = node ? node->first_field : 0; field; field = tree->fields[field].next)
        if (vrml_is(tree->fields[field].name, name))
            return tree->fields[field];
    return (vrml_field){0};
}

const vrml_node *vrml_child(const vrml_tree *tree, const vrml_node *node, const char *name) {
    size_t use = vrml_find(tree, node, name).first_use;
    return use ? tree->nodes + tree->uses[use].node : NULL;
}

ssk_status vrml_wrong(const char *name) { return FAIL(SSK_DAMAGED, "a node's \"%s\" is wrong", name); }

ssk_status vrml_numbers(const vrml_tree *tree, const vrml_node *node, const char *name, size_t count,
                        double *values) {
    vrml_field field = vrml_find(tree, node, name);
    if (field.name.length && field.count != count)
        return vrml_wrong(name);
    memcpy(values, tree->numbers + field.first_number, field.count * sizeof *values);
    return SSK_OK;
}
