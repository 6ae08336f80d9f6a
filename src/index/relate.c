/* Reading the best results' files, to say what they are. Work is counted in estimated microseconds, which
 * follow from stored facts alone, so every run checks the same ones. */
#include "index/findings.h"

#include "base/memory.h"
#include "geometry/align.h"
#include "geometry/compare.h"

enum { COPY_BUDGET = 1500000, VARIANT_BUDGET = 200000 };
enum { MOST_VARIANTS = 3, VARIANT_REACH = 10, MOST_POSES = 10, FOLD_REACH = 256 };

/* What another revision, or the next size of a series, keeps of a part. */
static const float LEAST_VARIANT_SCORE = 0.96F;
static const double VARIANT_SIZE_SPREAD = 0.3, VARIANT_TRAIT_REACH = 0.08;

/* ---- Items as they are read ---- */

typedef enum { SUBJECT_UNREAD, SUBJECT_READ, SUBJECT_READY, SUBJECT_LOST } subject_state;

typedef struct {
    const ssk_entry *entry; /* NULL for a query's item, which has `mesh` */
    entry_item facts;
    const item_outline *file;
    subject_state state;
    const shape *mesh;
    shape read;
    signature traits;
    surface ready;
} subject;

typedef struct {
    const ssk_options *options;
    double left;
} allowance;

static subject subject_of(const finding *found, bool is_whole) {
    return (subject){.entry = &found->match.entry,
                     .facts = is_whole ? found->whole : found->item,
                     .file = &found->whole.outline};
}

static void subject_free(subject *unused) {
    surface_free(&unused->ready);
    shape_free(&unused->read);
    *unused = (subject){.state = SUBJECT_LOST};
}

static double facets_of(const item_outline *outline) {
    return outline->triangles ? outline->triangles : outline->vertices;
}

static double cost_of_file(const ssk_entry *indexed, const item_outline *file) {
    return 1000 + 0.4 * facets_of(file) + (file->is_cad ? 60000 + 0.5 * (double)indexed->bytes : 0);
}

static double cost_to_read(const subject *s) {
    return s->state == SUBJECT_UNREAD && s->entry ? cost_of_file(s->entry, s->file) : 0;
}

static double cost_to_prepare(const subject *s) {
    return cost_to_read(s) + (s->state == SUBJECT_READY ? 0 : 0.3 * facets_of(&s->facts.outline));
}

static bool spend(allowance *from, double cost) {
    if (cost > from->left)
        return false;
    from->left -= cost;
    return true;
}

/* A file that is absent, changed or unreadable only goes without its relation. */
static ssk_status unless_lost(subject *s, ssk_status status) {
    s->state = status == SSK_OK ? s->state : SUBJECT_LOST;
    return status == SSK_CANCELLED ? status : SSK_OK;
}

static ssk_status subject_read(subject *s, const ssk_options *options) {
    if (s->state != SUBJECT_UNREAD)
        return SSK_OK;
    ssk_status status = s->entry ? entry_read_item(s->entry, &s->facts, options, &s->read) : SSK_OK;
    s->mesh = s->entry ? &s->read : s->mesh;
    s->state = SUBJECT_READ;
    if (status == SSK_OK)
        status = s->mesh->vertex_count ? signature_take(s->mesh, &s->traits) : SSK_IO;
    if (status == SSK_OK)
        outline_add_signature(&s->facts.outline, &s->traits);
    return unless_lost(s, status);
}

static ssk_status subject_prepare(subject *s, const ssk_options *options) {
    TRY(subject_read(s, options));
    if (s->state != SUBJECT_READ)
        return SSK_OK;
    s->state = SUBJECT_READY;
    ssk_status status = surface_bytes(&s->traits) > options->memory / 4
                            ? SSK_NO_MEMORY
                            : surface_create(s->mesh, &s->traits, &s->ready);
    shape_free(&s->read);
    return unless_lost(s, status);
}

static bool may_be_variants(const entry_item *a, const entry_item *b) {
    const item_outline *first = &a->outline, *second = &b->outline;
    return first->mesh && second->mesh && !first->triangles == !second->triangles &&
           sizes_agree(a->size, b->size, VARIANT_SIZE_SPREAD) &&
           (!first->has_signature || !second->has_signature ||
            traits_distance(first->traits, second->traits) <= VARIANT_TRAIT_REACH);
}

/* What a comparison looks for. A relation costs an overlay where the two are no copies, which a fold spares.
 */
typedef enum { SEEK_COPY, SEEK_VARIANT, SEEK_TWIN } quest;

static bool is_worth(quest sought, const entry_item *a, const entry_item *b) {
    return sought == SEEK_VARIANT ? may_be_variants(a, b) : odds_of_copy(a, b) != COPY_NO;
}

static ssk_status compare_surfaces(const surface *a, const surface *b, quest sought, ssk_relation *relation) {
    if (sought == SEEK_TWIN) {
        alignment match = {0};
        pose unturned = signatures_unturned(a->traits, SSK_UP_Z, b->traits, SSK_UP_Z);
        TRY(align_surfaces(a, b, &unturned, 1, &match));
        *relation = match.kind == MATCH_COPY ? SSK_SAME : SSK_DIFFERENT;
        return SSK_OK;
    }
    comparison found;
    TRY(surfaces_compare(a, b, EFFORT_QUICK, 0, 1, &found));
    *relation = found.relation;
    return SSK_OK;
}

/* Gives SSK_RELATION_UNKNOWN if it cannot look, and SSK_DIFFERENT as soon as it is not worth looking. */
static ssk_status compare_subjects(subject *const pair[2], quest sought, allowance *budget,
                                   ssk_relation *relation) {
    *relation = SSK_RELATION_UNKNOWN;
    if (cost_to_prepare(pair[0]) + cost_to_prepare(pair[1]) + COST_TO_COMPARE > budget->left)
        return SSK_OK;
    for (int side = 0; side < 2; side++) {
        if (!pair[side]->facts.outline.has_signature && spend(budget, cost_to_read(pair[side])))
            TRY(subject_read(pair[side], budget->options));
        if (pair[side]->state == SUBJECT_LOST)
            return SSK_OK;
        if (!is_worth(sought, &pair[0]->facts, &pair[1]->facts)) {
            *relation = SSK_DIFFERENT;
            return SSK_OK;
        }
    }
    for (int side = 0; side < 2; side++) {
        budget->left -= cost_to_prepare(pair[side]);
        TRY(subject_prepare(pair[side], budget->options));
        if (pair[side]->state == SUBJECT_LOST)
            return SSK_OK;
    }
    budget->left -= COST_TO_COMPARE;
    return compare_surfaces(&pair[0]->ready, &pair[1]->ready, sought, relation);
}

/* ---- The query's items ---- */

typedef struct {
    probe *asked;
    subject items[1 + MOST_QUERY_PARTS];
    bool has_tried_file;
} query_subjects;

static void query_subjects_start(query_subjects *own, probe *asked) {
    own->asked = asked;
    own->has_tried_file = asked->items->mesh.vertex_count;
    for (size_t i = 0; i < asked->count; i++)
        own->items[i] = (subject){.facts = asked->items[i].facts, .mesh = &asked->items[i].mesh};
}

static void query_subjects_free(query_subjects *own) {
    for (size_t i = 0; i < own->asked->count; i++)
        subject_free(&own->items[i]);
}

/* An entry's file is read once for all its items. Where it is not, their meshes stay empty. */
static ssk_status read_query_file(query_subjects *own, allowance *budget) {
    probe *asked = own->asked;
    if (own->has_tried_file || !spend(budget, cost_of_file(&asked->entry, &asked->items->facts.outline)))
        return SSK_OK;
    own->has_tried_file = true;
    return probe_read_meshes(asked, budget->options) == SSK_CANCELLED ? SSK_CANCELLED : SSK_OK;
}

/* ---- Relations ---- */

static ssk_status relate(query_subjects *own, finding *found, subject *other, quest sought,
                         allowance *budget) {
    if (found->odds == COPY_IDENTICAL) {
        if (spend(budget, (double)found->match.entry.bytes / 1000) &&
            entry_verify(&found->match.entry, budget->options) == SSK_OK)
            found->match.relation = SSK_SAME;
        return SSK_OK;
    }
    ssk_relation relation = SSK_RELATION_UNKNOWN;
    TRY(read_query_file(own, budget));
    if (own->has_tried_file)
        TRY(compare_subjects((subject *[]){&own->items[found->query_item], other}, sought, budget,
                             &relation));
    if (relation == SSK_VARIANT || relation == SSK_DIFFERENT)
        found->odds = COPY_NO;
    found->match.relation = relation == SSK_DIFFERENT ? SSK_RELATION_UNKNOWN : relation;
    return SSK_OK;
}

static bool only_shares_a_part(const finding *found) { return found->match.part && found->match.query_part; }

static ssk_status relate_best(finding *items, size_t count, query_subjects *own, const ssk_options *options) {
    allowance copies = {.options = options, .left = COPY_BUDGET};
    allowance variants = {.options = options, .left = VARIANT_BUDGET};
    size_t others = 0, attempts = 0;
    for (finding *found = items; found < items + count; found++) {
        subject other = subject_of(found, false);
        ssk_status status = SSK_OK;
        if (found->odds != COPY_NO && (!only_shares_a_part(found) || others < VARIANT_REACH))
            status = relate(own, found, &other, SEEK_COPY, &copies);
        bool was_compared = other.state == SUBJECT_READY;
        if (status == SSK_OK && found->odds == COPY_NO && others++ < VARIANT_REACH && !was_compared &&
            found->match.score >= LEAST_VARIANT_SCORE &&
            may_be_variants(&own->items[found->query_item].facts, &other.facts) && attempts++ < MOST_VARIANTS)
            status = relate(own, found, &other, SEEK_VARIANT, &variants);
        /* Where the likeliest variant proves to be another shape, the rest are not tried. */
        if (!was_compared && other.state == SUBJECT_READY && !found->match.relation)
            attempts = MOST_VARIANTS;
        subject_free(&other);
        TRY(status);
    }
    return SSK_OK;
}

/* Lower comes first. A likely copy that was not read may yet be the other hand. */
static int standing_of(const finding *found, const probe *asked) {
    const ssk_match *match = &found->match;
    if (only_shares_a_part(found))
        return 7;
    if (match->relation == SSK_SAME || found->odds == COPY_IDENTICAL) {
        bool is_scaled = !sizes_agree(match->size, asked->items[found->query_item].facts.size, 0.03);
        return match->part || match->query_part ? 3 : is_scaled ? 2 : found->odds != COPY_IDENTICAL;
    }
    return match->relation == SSK_MIRROR    ? 5
           : found->odds == COPY_LIKELY     ? 4
           : match->relation == SSK_VARIANT ? 6
                                            : 7;
}

static void bring_copies_forward(finding *items, size_t count, const probe *asked) {
    for (size_t i = 1; i < count; i++) {
        finding moved = items[i];
        size_t place = i;
        for (; place && standing_of(&items[place - 1], asked) > standing_of(&moved, asked); place--)
            items[place] = items[place - 1];
        items[place] = moved;
    }
}

ssk_status findings_relate(finding_list *found, probe *asked, bool reorders, const ssk_options *options) {
    size_t count = MIN(found->count, CHECKED_FINDINGS);
    query_subjects own;
    query_subjects_start(&own, asked);
    ssk_status status = relate_best(found->items, count, &own, options);
    query_subjects_free(&own);
    if (reorders)
        bring_copies_forward(found->items, count, asked);
    return status;
}

/* ---- Folding ---- */

/* Both files are copies of the same item of the query, or both its mirror images. */
static bool are_tied_by_query(const finding *a, const finding *b) {
    ssk_relation relation = a->match.relation;
    return (relation == SSK_SAME || relation == SSK_MIRROR) && b->match.relation == relation &&
           !a->match.part && !b->match.part && a->query_item == b->query_item;
}

/* What is known already: SSK_SAME, SSK_DIFFERENT or nothing. */
static ssk_relation known_relation(const finding *a, const finding *b) {
    if (are_tied_by_query(a, b))
        return SSK_SAME;
    if (!findings_may_fold(a, b))
        return SSK_DIFFERENT;
    if (findings_are_identical(a, b))
        return SSK_SAME;
    return a->match.relation && b->match.relation && a->match.relation != b->match.relation
               ? SSK_DIFFERENT
               : SSK_RELATION_UNKNOWN;
}

/* Leaves `copy` without a path. */
static ssk_status absorb(finding *leader, size_t *capacity, finding *copy) {
    ssk_entries *copies = &leader->match.copies;
    TRY(RESERVE(copies->entries, *capacity, copies->count + 1));
    copies->entries[copies->count++] = copy->match.entry;
    copy->match.path = NULL;
    return SSK_OK;
}

/* A file's twins share its verdict, and cost nothing more. */
static ssk_status fold_into(finding *leader, finding *end, subject *first, allowance *budget) {
    size_t capacity = 0, passed = 0;
    const finding *latest = NULL;
    ssk_relation verdict = SSK_RELATION_UNKNOWN;
    for (finding *next = leader + 1; next < end && passed < FOLD_REACH; next++) {
        if (!next->match.path)
            continue;
        ssk_relation relation = known_relation(leader, next);
        if (!relation && !(latest && odds_of_copy(&latest->whole, &next->whole) == COPY_IDENTICAL)) {
            subject other = subject_of(latest = next, true);
            ssk_status status = compare_subjects((subject *[]){first, &other}, SEEK_TWIN, budget, &verdict);
            subject_free(&other);
            TRY(status);
        }
        if ((relation ? relation : verdict) == SSK_SAME)
            TRY(absorb(leader, &capacity, next));
        else
            passed++;
    }
    return SSK_OK;
}

ssk_status findings_fold(finding_list *found, size_t count, double work, const ssk_options *options) {
    allowance budget = {.options = options, .left = work};
    ssk_status status = SSK_OK;
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        finding *leader = &found->items[i];
        if (!leader->match.path)
            continue;
        subject first = subject_of(leader, true);
        if (status == SSK_OK && kept < count)
            status = fold_into(leader, found->items + found->count, &first, &budget);
        subject_free(&first);
        found->items[kept++] = *leader;
    }
    found->count = kept;
    return status;
}

/* ---- Poses ---- */

static ssk_status find_pose(const subject *own, finding *found, const ssk_options *options) {
    subject other = subject_of(found, false);
    comparison aligned;
    ssk_status status = subject_prepare(&other, options);
    bool is_ready = status == SSK_OK && other.state == SUBJECT_READY;
    if (is_ready &&
        (status = surfaces_compare(&own->ready, &other.ready, EFFORT_FULL, 0, 1, &aligned)) == SSK_OK) {
        found->match.has_pose = true;
        found->match.fit = aligned.fit;
        pose_matrix(&aligned.placement, found->match.pose);
    }
    subject_free(&other);
    return status;
}

static ssk_status pose_best(finding *items, size_t count, query_subjects *own, const ssk_options *options) {
    TRY(read_query_file(own, &(allowance){.options = options, .left = INFINITY}));
    for (size_t i = 0; i < count; i++)
        TRY(subject_prepare(&own->items[items[i].query_item], options));
    error_slot failure = {0};
#pragma omp parallel for num_threads(options->threads) schedule(dynamic)
    for (size_t i = 0; i < count; i++)
        if (own->items[items[i].query_item].state == SUBJECT_READY && !items[i].match.entry.views)
            error_keep(&failure, find_pose(&own->items[items[i].query_item], &items[i], options));
    return error_raise(&failure);
}

ssk_status findings_pose(finding_list *found, size_t count, probe *asked, const ssk_options *options) {
    query_subjects own;
    query_subjects_start(&own, asked);
    ssk_status status = pose_best(found->items, MIN(MIN(count, found->count), MOST_POSES), &own, options);
    query_subjects_free(&own);
    return status;
}
