/* The public calls on duplicates. */
#include "shapeseek/duplicates.h"
#include "base/memory.h"
#include "base/options.h"
#include "cluster/cluster.h"
#include "duplicates/grouping.h"
#include "index/handle.h"

#include <string.h>

const char *ssk_copy_relation_name(unsigned relation) {
    static const char *const names[SSK_COPY_RELATIONS] = {"identical", "converted", "turned",
                                                          "moved",     "scaled",    "re-triangulated"};
    for (int bit = 0; bit < SSK_COPY_RELATIONS; bit++)
        if (relation == 1U << bit)
            return names[bit];
    return NULL;
}

static bool is_copy(const member *m) { return !m->skipped && m->first != m; }
static bool is_mirror(const member *m) { return !m->skipped && m->mirror && !m->mirror->skipped; }

static ssk_status add_copy(ssk_copy_group *group, const member *m, verdict standing) {
    ssk_copy *copy = group->copies + group->count++;
    *copy = (ssk_copy){
        .path = text_copy(m->file.entry->path), .relations = standing.relations, .scale = standing.scale};
    return copy->path ? SSK_OK : SSK_NO_MEMORY;
}

/* `tally` starts as zeros. A first's holds its number of copies, and then the place of its group. */
static ssk_status list_groups(const member *members, size_t *tally, ssk_duplicates *found) {
    size_t groups = 0;
    for (const member *m = members; m < members + found->entries; m++)
        if (is_copy(m))
            groups += tally[m->first - members]++ == 0;
    if (!(found->groups = NEW(ssk_copy_group, groups)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < found->entries; i++) {
        if (is_copy(members + i)) {
            TRY(add_copy(found->groups + tally[members[i].first - members], members + i,
                         members[i].standing));
        } else if (tally[i]) {
            ssk_copy_group *group = found->groups + found->group_count;
            if (!(group->copies = NEW(ssk_copy, tally[i] + 1)))
                return SSK_NO_MEMORY;
            tally[i] = found->group_count++;
            TRY(add_copy(group, members + i, (verdict){.scale = 1}));
        }
    }
    return SSK_OK;
}

static int by_paths(const void *first, const void *second) {
    const ssk_mirror_pair *a = first, *b = second;
    int order = strcmp(a->paths[0], b->paths[0]);
    return order ? order : strcmp(a->paths[1], b->paths[1]);
}

static ssk_status list_mirrors(const member *members, ssk_duplicates *found) {
    size_t capacity = 0;
    for (const member *m = members; m < members + found->entries; m++) {
        if (!is_mirror(m))
            continue;
        TRY(RESERVE(found->mirrors, capacity, found->mirror_count + 1));
        ssk_mirror_pair *pair = found->mirrors + found->mirror_count++;
        *pair = (ssk_mirror_pair){
            .paths = {text_copy(m->mirror->file.entry->path), text_copy(m->file.entry->path)},
            .scale = m->standing.scale};
        if (!pair->paths[0] || !pair->paths[1])
            return SSK_NO_MEMORY;
    }
    if (found->mirror_count)
        qsort(found->mirrors, found->mirror_count, sizeof *found->mirrors, by_paths);
    return SSK_OK;
}

static int by_text(const void *first, const void *second) {
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static ssk_status add_holders(const member *m, ssk_contained *listed) {
    size_t capacity = 0;
    for (size_t i = 0; i < m->twin->holder_count; i++)
        for (const member *holder = m->twin->holders[i]; holder; holder = holder->next_twin) {
            if (holder->skipped)
                continue;
            TRY(RESERVE(listed->in, capacity, listed->count + 1));
            if (!(listed->in[listed->count++] = text_copy(holder->file.entry->path)))
                return SSK_NO_MEMORY;
        }
    if (listed->count)
        qsort(listed->in, listed->count, sizeof *listed->in, by_text);
    return SSK_OK;
}

static bool is_contained(const member *m) {
    for (size_t i = 0; !m->skipped && i < m->twin->holder_count; i++)
        if (!m->twin->holders[i]->skipped)
            return true;
    return false;
}

static ssk_status list_contained(const member *members, ssk_duplicates *found) {
    size_t capacity = 0;
    for (const member *m = members; m < members + found->entries; m++) {
        if (!is_contained(m))
            continue;
        TRY(RESERVE(found->contained, capacity, found->contained_count + 1));
        ssk_contained *listed = found->contained + found->contained_count++;
        *listed = (ssk_contained){.path = text_copy(m->file.entry->path)};
        TRY(listed->path ? add_holders(m, listed) : SSK_NO_MEMORY);
    }
    return SSK_OK;
}

static ssk_status find_among(const ssk_entries *entries, const ssk_options *options, ssk_duplicates *found) {
    member *members = NEW(member, entries->count);
    size_t *tally = NEW(size_t, entries->count);
    found->entries = entries->count;
    ssk_status status = members && tally ? group_entries(entries, options, members) : SSK_NO_MEMORY;
    for (size_t i = 0; status == SSK_OK && i < entries->count; i++)
        found->skipped += members[i].skipped;
    if (status == SSK_OK)
        status = list_groups(members, tally, found);
    if (status == SSK_OK)
        status = list_mirrors(members, found);
    if (status == SSK_OK)
        status = list_contained(members, found);
    members_free(members, entries->count);
    free(tally);
    return status;
}

typedef struct {
    ssk_index *index;
    ssk_options options;
    ssk_duplicates *found;
} call;

static ssk_status find_in_index(void *user) {
    const call *c = user;
    ssk_entries entries;
    TRY(ssk_index_list(c->index, NULL, SIZE_MAX, &entries));
    ssk_status status = find_among(&entries, &c->options, c->found);
    ssk_entries_free(&entries);
    return status;
}

ssk_status ssk_find_duplicates(ssk_index *index, const ssk_options *options, ssk_duplicates *found) {
    NOT_NULL(found);
    *found = (ssk_duplicates){0};
    if (!options || cluster_leads(options->cluster))
        NOT_NULL(index);
    call c = {.index = index, .found = found};
    TRY(options_resolve(options ? options : &ssk_index_model(index)->options, &c.options));
    c.options.cluster = options ? options->cluster : NULL;
    ssk_status status = pipeline_lead(&c.options, GROUPING_TASKS, find_in_index, &c, NULL, 0);
    if (status != SSK_OK)
        ssk_duplicates_free(found);
    return status;
}

void ssk_duplicates_free(ssk_duplicates *found) {
    if (!found)
        return;
    for (size_t g = 0; g < found->group_count; g++) {
        for (size_t i = 0; i < found->groups[g].count; i++)
            free(found->groups[g].copies[i].path);
        free(found->groups[g].copies);
    }
    for (size_t i = 0; i < found->mirror_count; i++) {
        free(found->mirrors[i].paths[0]);
        free(found->mirrors[i].paths[1]);
    }
    for (size_t c = 0; c < found->contained_count; c++) {
        for (size_t i = 0; i < found->contained[c].count; i++)
            free(found->contained[c].in[i]);
        free(found->contained[c].in);
        free(found->contained[c].path);
    }
    free(found->contained);
    free(found->groups);
    free(found->mirrors);
    *found = (ssk_duplicates){0};
}
