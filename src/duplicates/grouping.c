/* Each shape, in order, is aligned with the few firsts whose traits are nearest. It joins the one that it
 * matches, or becomes a first itself. So the work is linear, and no group grows through a chain of
 * near misses. */
#include "duplicates/grouping.h"

#include "base/memory.h"
#include "base/options.h"
#include "duplicates/neighbours.h"
#include "duplicates/recent.h"
#include "shapeseek/duplicates.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>

enum { LOOSE_CANDIDATES = 2, RECENT_BYTES = 32 << 20, READER_BYTES = 128 << 20 };
#define NO_ITEM SIZE_MAX

/* Reports this thread's error message, once for each member. */
static void skip(member *m, const ssk_options *options) {
    bool reported;
#pragma omp atomic capture
    {
        reported = m->skipped;
        m->skipped = true;
    }
    if (!reported)
        report_skipped(options);
}

static int threads_within(const ssk_options *options, size_t bytes_each) {
    return (int)MAX(1, MIN((size_t)options->threads, options->memory / bytes_each));
}

static ssk_status examine_all(const ssk_entries *entries, const ssk_options *options, member *members) {
    error_slot failure = {0};
    _Atomic size_t done = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads_within(options, READER_BYTES))
    for (size_t i = 0; i < entries->count; i++) {
        if (failure.status == SSK_OK)
            error_keep(&failure, report_progress(options, "reading", done++, entries->count));
        if (failure.status == SSK_OK &&
            specimen_examine(entries->entries + i, options->memory, &members[i].file) != SSK_OK)
            skip(members + i, options);
    }
    return error_raise(&failure);
}

/* ---- Identical files ---- */

/* Two scenes of the same bytes may refer to different files beside them. */
static int compare_content(const member *a, const member *b) {
    int order = memcmp(a->file.entry->hash, b->file.entry->hash, sizeof a->file.entry->hash);
    return order ? order : memcmp(&a->file.geometry, &b->file.geometry, sizeof a->file.geometry);
}

static int by_content(const void *first, const void *second) {
    const member *a = *(member *const *)first, *b = *(member *const *)second;
    int order = compare_content(a, b);
    return order ? order : (a > b) - (a < b);
}

/* Lists, in order, the earliest member of each content. Returns their number. */
static size_t list_distinct(member *members, size_t count, member **list) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i++)
        if (!members[i].skipped)
            list[listed++] = members + i;
    qsort(list, listed, sizeof *list, by_content);
    for (size_t i = 0; i < listed; i++)
        list[i]->twin = i > 0 && compare_content(list[i - 1], list[i]) == 0 ? list[i - 1]->twin : list[i];
    listed = 0;
    for (size_t i = 0; i < count; i++)
        if (members[i].twin == members + i)
            list[listed++] = members + i;
    return listed;
}

static void follow_twin(member *m) {
    const member *twin = m->twin;
    if (!twin || twin == m)
        return;
    m->first = twin->first;
    m->standing = twin->first == twin ? (verdict){MATCH_COPY, SSK_COPY_IDENTICAL, 1} : twin->standing;
}

/* What rests on a file that was skipped later cannot be vouched for. */
static void skip_if_unfounded(member *m, const ssk_options *options) {
    const member *basis = m->skipped ? NULL : m->twin->skipped ? m->twin : m->first;
    if (basis && basis->skipped) {
        error_set("%s: it matched %s, which was skipped", m->file.entry->path, basis->file.entry->path);
        skip(m, options);
    }
}

/* ---- The others ---- */

typedef struct {
    const ssk_options *options;
    member **items;
    size_t count;
    error_slot failure;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t settled;
    trait_tree firsts;
    size_t next;
    size_t in_hand[MAX_THREADS]; /* each thread's item, or NO_ITEM */
    int threads;
} sorting;

/* One thread's work on one item. */
typedef struct {
    sorting *all;
    recent_surfaces *surfaces;
    size_t item;
    struct {
        const member *first;
        verdict result;
    } tried[2 * NEIGHBOURS];
    int tried_count;
} placing;

static ssk_status compare(placing *h, member *first, verdict *result) {
    const ssk_options *options = h->all->options;
    member *m = h->all->items[h->item], *pair[] = {m, first};
    surface loaded[2];
    *result = (verdict){0};
    if (specimen_bytes(&m->file) + specimen_bytes(&first->file) > options->memory) {
        error_set("%s: comparing it with %s needs more than the memory limit", m->file.entry->path,
                  first->file.entry->path);
        skip(m, options);
        return SSK_OK;
    }
    for (int i = 0; i < 2; i++)
        if (recent_fetch(h->surfaces, &pair[i]->file, loaded + i) != SSK_OK) {
            skip(pair[i], options);
            return SSK_OK;
        }
    return relate(&first->file, loaded + 1, &m->file, loaded, result);
}

static ssk_status compare_once(placing *h, member *first, verdict *result) {
    int place = 0;
    while (place < h->tried_count && h->tried[place].first != first)
        place++;
    if (place == h->tried_count) {
        h->tried[h->tried_count++].first = first;
        TRY(compare(h, first, &h->tried[place].result));
    }
    *result = h->tried[place].result;
    return SSK_OK;
}

static ssk_status choose_first(placing *h, const neighbours *near) {
    member *m = h->all->items[h->item];
    m->first = m;
    m->mirror = NULL;
    for (int i = 0, loose = 0; i < near->count; i++) {
        member *first = h->all->items[near->items[i]];
        const signature *a = &first->file.traits, *b = &m->file.traits;
        if (!signatures_agree(a, b, near->distances[i]) ||
            (!signatures_coincide(a, b, near->distances[i]) && ++loose > LOOSE_CANDIDATES))
            continue;
        verdict result;
        TRY(compare_once(h, first, &result));
        if (result.kind == MATCH_NONE || (result.kind == MATCH_MIRROR && m->mirror))
            continue;
        m->standing = result;
        m->mirror = result.kind == MATCH_MIRROR ? first : NULL;
        if (result.kind == MATCH_COPY) {
            m->first = first;
            break;
        }
    }
    return SSK_OK;
}

/* Whether another thread holds an earlier item that may become a first near this one. */
static bool is_premature(const sorting *all, size_t item) {
    for (int t = 0; t < all->threads; t++)
        if (all->in_hand[t] < item && trait_tree_distance(&all->firsts, all->in_hand[t], item) < TRAIT_REACH)
            return true;
    return false;
}

/* The first round runs ahead of the other threads. The second has their results, so that the groups are those
 * that one thread would find, and seldom has anything left to compare. */
static ssk_status place_item(placing *h) {
    sorting *all = h->all;
    TRY(report_progress(all->options, "comparing", h->item, all->count));
    for (int round = 0; round < 2; round++) {
        pthread_mutex_lock(&all->lock);
        while (round == 1 && is_premature(all, h->item))
            pthread_cond_wait(&all->settled, &all->lock);
        neighbours near = trait_tree_search(&all->firsts, h->item);
        pthread_mutex_unlock(&all->lock);
        TRY(choose_first(h, &near));
    }
    return SSK_OK;
}

/* Settles the thread's item, and returns its next. */
static size_t exchange_item(sorting *all, size_t *in_hand) {
    pthread_mutex_lock(&all->lock);
    const member *placed = *in_hand == NO_ITEM ? NULL : all->items[*in_hand];
    if (placed && placed->first == placed && !placed->skipped)
        trait_tree_admit(&all->firsts, *in_hand);
    size_t next = all->next < all->count && all->failure.status == SSK_OK ? all->next++ : NO_ITEM;
    *in_hand = next;
    pthread_cond_broadcast(&all->settled);
    pthread_mutex_unlock(&all->lock);
    return next;
}

static ssk_status place_all(sorting *all) {
    size_t largest = 0;
    for (size_t i = 0; i < all->count; i++)
        largest = MAX(largest, specimen_bytes(&all->items[i]->file));
    size_t room = MIN(RECENT_BYTES, all->options->memory / 8);
    all->threads = threads_within(all->options, 2 * MAX(2 * largest, room));
    for (int t = 0; t < all->threads; t++)
        all->in_hand[t] = NO_ITEM;
#pragma omp parallel num_threads(all->threads)
    {
        recent_surfaces surfaces = {.room = room};
        for (size_t item; (item = exchange_item(all, all->in_hand + omp_get_thread_num())) != NO_ITEM;)
            error_keep(&all->failure,
                       place_item(&(placing){.all = all, .surfaces = &surfaces, .item = item}));
        recent_clear(&surfaces);
    }
    return error_raise(&all->failure);
}

static ssk_status sort_distinct(sorting *all) {
    const signature **traits = NEW(const signature *, all->count);
    if (!traits)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < all->count; i++)
        traits[i] = &all->items[i]->file.traits;
    ssk_status status = trait_tree_build(&all->firsts, traits, all->count);
    free(traits);
    if (status == SSK_OK)
        status = place_all(all);
    trait_tree_free(&all->firsts);
    return status;
}

ssk_status group_entries(const ssk_entries *entries, const ssk_options *options, member *members) {
    TRY(examine_all(entries, options, members));
    sorting all = {.options = options,
                   .items = NEW(member *, entries->count),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .settled = PTHREAD_COND_INITIALIZER};
    if (!all.items)
        return SSK_NO_MEMORY;
    all.count = list_distinct(members, entries->count, all.items);
    ssk_status status = sort_distinct(&all);
    for (size_t i = 0; status == SSK_OK && i < entries->count; i++) {
        follow_twin(members + i);
        skip_if_unfounded(members + i, options);
    }
    free(all.items);
    return status;
}
