/* Signatures propose which file might hold which. Only those pairs are read, and a part is then checked as a
 * copy is, but must have the same size and hand. */
#include "duplicates/contained.h"

#include "duplicates/records.h"

/* Two tessellations' radii differ by less than this share. */
static const double size_reach = 0.02;

typedef struct {
    double size; /* the radius in millimetres */
    const signature *traits;
    member *owner;
} listed_part;

typedef struct {
    member *inner, *outer;
    bool holds;
} claim;

typedef struct {
    inspector *files;
    listed_part *parts; /* of all files, by size */
    size_t part_count, part_capacity;
    claim *claims; /* in the end by outer, then by inner */
    size_t count, capacity;
    size_t sent; /* claims */
} inquiry;

/* ---- Proposing ---- */

static double size_of(const signature *s) { return s->radius * signature_millimetres(s); }

static bool may_be_one(const signature *a, const signature *b) {
    return fabs(log(size_of(a) / size_of(b))) < size_reach && signatures_may_match(a, b);
}

static int by_size(const void *first, const void *second) {
    const listed_part *a = first, *b = second;
    return (a->size > b->size) - (a->size < b->size);
}

static ssk_status list_parts(inquiry *all, member **distinct, size_t count) {
    for (member **m = distinct; m < distinct + count; m++)
        for (size_t i = 0; !(*m)->skipped && i < (*m)->file.facts.part_count; i++) {
            const signature *traits = &(*m)->file.parts[i].mesh.traits;
            TRY(RESERVE(all->parts, all->part_capacity, all->part_count + 1));
            all->parts[all->part_count++] =
                (listed_part){.size = size_of(traits), .traits = traits, .owner = *m};
        }
    if (all->part_count)
        qsort(all->parts, all->part_count, sizeof *all->parts, by_size);
    return SSK_OK;
}

static bool may_hold(const specimen *outer, const signature *traits) {
    for (size_t i = 0; i < outer->facts.part_count; i++)
        if (may_be_one(traits, &outer->parts[i].mesh.traits))
            return true;
    return false;
}

static bool may_hold_parts(const specimen *outer, const specimen *inner) {
    for (size_t i = 0; i < inner->facts.part_count; i++)
        if (!may_hold(outer, &inner->parts[i].mesh.traits))
            return false;
    return inner->facts.is_all_parts;
}

/* Claims the files that have a part like `traits`, which are those of `inner` or of one of its parts. */
static ssk_status propose(inquiry *all, member *inner, const signature *traits) {
    double least = size_of(traits) * exp(-size_reach), most = size_of(traits) * exp(size_reach);
    size_t start = 0;
    for (size_t end = all->part_count; start < end;) {
        size_t middle = start + (end - start) / 2;
        if (all->parts[middle].size < least)
            start = middle + 1;
        else
            end = middle;
    }
    for (size_t i = start; i < all->part_count && all->parts[i].size <= most; i++) {
        member *outer = all->parts[i].owner;
        if (outer->first == inner->first || !may_be_one(traits, all->parts[i].traits) ||
            (traits != &inner->file.facts.whole.traits && !may_hold_parts(&outer->file, &inner->file)))
            continue;
        TRY(RESERVE(all->claims, all->capacity, all->count + 1));
        all->claims[all->count++] = (claim){.inner = inner, .outer = outer};
    }
    return SSK_OK;
}

static int by_members(const void *first, const void *second) {
    const claim *a = first, *b = second;
    return a->outer != b->outer ? (a->outer > b->outer) - (a->outer < b->outer)
                                : (a->inner > b->inner) - (a->inner < b->inner);
}

static ssk_status propose_all(inquiry *all, member **distinct, size_t count) {
    for (member **m = distinct; m < distinct + count; m++) {
        if (!(*m)->skipped)
            TRY(propose(all, *m, &(*m)->file.facts.whole.traits));
        if (!(*m)->skipped && (*m)->file.facts.is_all_parts)
            TRY(propose(all, *m, &(*m)->file.parts[0].mesh.traits));
    }
    if (all->count)
        qsort(all->claims, all->count, sizeof *all->claims, by_members);
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++)
        if (!kept || by_members(all->claims + kept - 1, all->claims + i) != 0)
            all->claims[kept++] = all->claims[i];
    all->count = kept;
    return SSK_OK;
}

/* ---- Checking, on a lane ---- */

/* A file whose parts are read at most once, and only if the store lacks them. */
typedef struct {
    member *owner;
    item_list items;
} open_file;

/* Returns whether it was loaded; else its file has been skipped. */
static bool load(open_file *file, size_t part, surface *made) {
    const specimen *known = &file->owner->file;
    *made = (surface){0};
    if (file->owner->skipped)
        return false;
    if ((part == WHOLE_FILE ? specimen_load(known, made)
                            : specimen_load_part(known, part, &file->items, made)) == SSK_OK)
        return true;
    member_fail(file->owner);
    return false;
}

/* Takes up to `wanted` placings of `sought` from those of the outer file that are not yet `taken`. */
static ssk_status take(open_file *outer, const surface *sought, size_t *taken, size_t *wanted) {
    const specimen *known = &outer->owner->file;
    ssk_status status = SSK_OK;
    for (size_t i = 0; status == SSK_OK && *wanted && i < known->facts.part_count; i++) {
        const part_facts *part = known->parts + i;
        if (taken[i] == part->count || !may_be_one(sought->traits, &part->mesh.traits))
            continue;
        surface held;
        alignment match = {0};
        pose unturned = signatures_unturned(sought->traits, SSK_UP_Z, &part->mesh.traits, SSK_UP_Z);
        if (load(outer, i, &held))
            status = align_surfaces(sought, &held, &unturned, 1, &match);
        surface_free(&held);
        size_t found = match.kind == MATCH_COPY && match.same_size ? MIN(*wanted, part->count - taken[i]) : 0;
        taken[i] += found;
        *wanted -= found;
    }
    return status;
}

static ssk_status seek(open_file *outer, open_file *inner, size_t part, size_t *taken, bool *found) {
    surface sought;
    size_t wanted = part == WHOLE_FILE ? 1 : inner->owner->file.parts[part].count;
    ssk_status status = load(inner, part, &sought) ? take(outer, &sought, taken, &wanted) : SSK_OK;
    surface_free(&sought);
    *found = wanted == 0;
    return status;
}

static ssk_status check(open_file *outer, claim *c) {
    const specimen *known = &c->inner->file;
    open_file inner = {.owner = c->inner};
    size_t *taken = NEW(size_t, c->outer->file.facts.part_count);
    ssk_status status = taken ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK && may_hold(&c->outer->file, &known->facts.whole.traits))
        status = seek(outer, &inner, WHOLE_FILE, taken, &c->holds);
    if (!c->holds && may_hold_parts(&c->outer->file, known)) {
        c->holds = true;
        for (size_t i = 0; status == SSK_OK && c->holds && i < known->facts.part_count; i++)
            status = seek(outer, &inner, i, taken, &c->holds);
    }
    items_free(&inner.items);
    free(taken);
    return status;
}

static size_t bytes_of(const member *m) { return 2 * surface_bytes(&m->file.facts.whole.traits); }

static ssk_status settle(inspector *files, open_file *outer, claim *c) {
    content_hash pair[] = {c->inner->file.key, c->outer->file.key}, key = hash_bytes(pair, sizeof pair);
    if (store_touch(&files->store, key) && store_get(&files->store, key, &c->holds, sizeof c->holds))
        return SSK_OK;
    c->holds = false;
    if (bytes_of(c->inner) + bytes_of(c->outer) > files->options.memory) {
        error_set("%s: looking for %s in it needs more than the memory limit", c->outer->file.entry->path,
                  c->inner->file.entry->path);
        member_fail(c->outer);
    }
    TRY(check(outer, c));
    if (!c->inner->skipped && !c->outer->skipped)
        store_put(&files->store, key, &c->holds, sizeof c->holds);
    return SSK_OK;
}

/* One lane does all of a file's claims. */
static ssk_status settle_claims(void *context, task_lane *lane, packet *task, packet *result) {
    (void)lane;
    member holder, inner;
    member_take(task, &holder);
    open_file outer = {.owner = &holder};
    ssk_status status = SSK_OK;
    while (status == SSK_OK && task->taken < task->size) {
        claim c = {.inner = &inner, .outer = &holder};
        member_take(task, &inner);
        status = settle(context, &outer, &c);
        member_put_fate(result, &inner);
        PACKET_PUT(result, c.holds);
    }
    member_put_fate(result, &holder);
    items_free(&outer.items);
    return status;
}

const task_kind FINDING_PARTS = INSPECTION(settle_claims);

/* ---- Sharing out, and listing ---- */

typedef struct {
    work_piece base;
    claim *first, *end;
} claims_of_file;

static ssk_status send_claims(void *user, pipeline *run, work_piece *begun) {
    inquiry *all = user;
    claims_of_file *own = (claims_of_file *)begun;
    packet task = {0};
    own->first = own->end = all->claims + all->sent;
    member_put(&task, own->first->outer, true);
    for (; all->sent < all->count && own->end->outer == own->first->outer; all->sent++)
        member_put(&task, own->end++->inner, true);
    return pipeline_send(run, begun, &task, TASK_USUAL);
}

static ssk_status receive_claims(void *user, pipeline *run, work_piece *answered) {
    const ssk_options *options = &((inquiry *)user)->files->options;
    claims_of_file *own = (claims_of_file *)answered;
    for (claim *c = own->first; c < own->end; c++) {
        member_take_fate(&answered->result, c->inner, options);
        c->holds = PACKET_TAKE(&answered->result, bool);
    }
    member_take_fate(&answered->result, own->first->outer, options);
    pipeline_finish(run, answered, 0);
    return SSK_OK;
}

static ssk_status settle_all(inquiry *all) {
    size_t largest = 1, holders = 0;
    for (const claim *c = all->claims; c < all->claims + all->count; c++) {
        largest = MAX(largest, bytes_of(c->inner) + bytes_of(c->outer));
        holders += c == all->claims || c[-1].outer != c->outer;
    }
    return inspector_run(all->files, largest,
                         (pipeline_plan){.kind = &FINDING_PARTS,
                                         .activity = "finding parts",
                                         .count = holders,
                                         .piece_size = sizeof(claims_of_file),
                                         .user = all,
                                         .begin = send_claims,
                                         .receive = receive_claims});
}

/* Of two plates with the same parts, only the later is listed, so that deleting all that are loses nothing.
 */
static bool is_listed(const inquiry *all, const claim *c) {
    const claim *reverse = bsearch(&(claim){.inner = c->outer, .outer = c->inner}, all->claims, all->count,
                                   sizeof *all->claims, by_members);
    return c->holds && !(reverse && reverse->holds && c->inner->first < c->outer->first);
}

static ssk_status inquire(inquiry *all, member **distinct, size_t count) {
    TRY(list_parts(all, distinct, count));
    TRY(propose_all(all, distinct, count));
    if (!all->count)
        return SSK_OK;
    TRY(settle_all(all));
    for (const claim *c = all->claims; c < all->claims + all->count; c++)
        if (is_listed(all, c)) {
            TRY(RESERVE(c->inner->holders, c->inner->holder_capacity, c->inner->holder_count + 1));
            c->inner->holders[c->inner->holder_count++] = c->outer;
        }
    return SSK_OK;
}

ssk_status find_holders(inspector *files, member **distinct, size_t count) {
    inquiry all = {.files = files};
    ssk_status status = inquire(&all, distinct, count);
    free(all.parts);
    free(all.claims);
    return status;
}
