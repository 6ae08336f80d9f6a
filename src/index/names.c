#include "index/names.h"

#include "base/memory.h"
#include "index/name_query.h"
#include "index/name_table.h"

/* What a word counts for, by where it was found. */
static const float IN_PART = 0.75F, AROUND = 0.5F;
/* What a name loses by having far more words than were asked for. */
static const float LONG_NAME_LOSS = 0.25F;
/* Strengths are multiples of its inverse, so that 100,000 of them sort in two passes. */
enum { STRENGTH_STEPS = 1000 };

/* The query's words that one name has. */
typedef struct {
    int64_t id;
    word_set own, around;
} sighting;

typedef struct {
    sighting *items; /* by id */
    size_t count, capacity;
} sighting_list;

typedef struct {
    database *db;
    name_query query;
    sighting_list all, fresh;
} matcher;

/* ---- Gathering ---- */

static ssk_status add_sighting(sighting_list *list, sighting added) {
    TRY(RESERVE(list->items, list->capacity, list->count + 1));
    list->items[list->count++] = added;
    return SSK_OK;
}

/* Empties `fresh` into `all`. A name may then have several sightings, side by side. */
static ssk_status merge_fresh(matcher *m) {
    if (m->fresh.count > m->all.count) {
        sighting_list smaller = m->all;
        m->all = m->fresh;
        m->fresh = smaller;
    }
    size_t old = m->all.count, *fresh = &m->fresh.count;
    TRY(RESERVE(m->all.items, m->all.capacity, old + *fresh));
    m->all.count += *fresh;
    for (sighting *all = m->all.items; *fresh;) {
        sighting *place = &all[old + *fresh - 1];
        *place =
            old && all[old - 1].id > m->fresh.items[*fresh - 1].id ? all[--old] : m->fresh.items[--*fresh];
    }
    return SSK_OK;
}

static ssk_status read_sightings(matcher *m, const char *expression, sighting seen) {
    sqlite3_stmt *row;
    TRY(database_query(m->db, "SELECT rowid FROM names WHERE names MATCH ? ORDER BY rowid",
                       SQL_VALUES(SQL_STRING(expression)), &row));
    while (row) {
        seen.id = sqlite3_column_int64(row, 0);
        TRY(add_sighting(&m->fresh, seen));
        TRY(database_next(m->db, &row));
    }
    return merge_fresh(m);
}

/* A phrase has only letters, digits and spaces, so within quotes it is never FTS5's syntax. */
static ssk_status look_up(matcher *m, const name_clue *clue, const char *column, sighting seen) {
    char *expression = text_format("%s: (", column);
    for (size_t i = 0; expression && i < clue->phrases.count; i++) {
        char *start = expression;
        expression = text_format("%s\"%s\"%s", start, clue->phrases.paths[i],
                                 i + 1 < clue->phrases.count ? " OR " : ")");
        free(start);
    }
    ssk_status status = expression ? read_sightings(m, expression, seen) : SSK_NO_MEMORY;
    free(expression);
    return status;
}

/* The table may still hold what an unfiled entry was called. */
static ssk_status drop_unfiled(matcher *m) {
    sqlite3_stmt *row;
    size_t kept = 0;
    TRY(database_query(m->db, "SELECT key FROM unfiled ORDER BY key", NULL, &row));
    if (!row)
        return SSK_OK;
    for (size_t i = 0; i < m->all.count; i++) {
        int32_t key = name_key(m->all.items[i].id);
        while (row && sqlite3_column_int(row, 0) < key)
            TRY(database_next(m->db, &row));
        if (!row || sqlite3_column_int(row, 0) != key)
            m->all.items[kept++] = m->all.items[i];
    }
    m->all.count = kept;
    return SSK_OK;
}

static ssk_status gather_filed(matcher *m) {
    for (const name_clue *clue = m->query.clues; clue < m->query.clues + m->query.clue_count; clue++) {
        TRY(look_up(m, clue, "own", (sighting){.own = clue->words}));
        TRY(look_up(m, clue, "around", (sighting){.around = clue->words}));
    }
    return drop_unfiled(m);
}

static word_set words_among(const name_query *query, const char *terms) {
    word_set found = 0;
    for (const name_clue *clue = query->clues; clue < query->clues + query->clue_count; clue++)
        for (size_t i = 0; i < clue->phrases.count; i++)
            found |= strstr(terms, clue->phrases.paths[i]) ? clue->words : 0;
    return found;
}

static ssk_status examine_row(void *user, const name_row *row) {
    matcher *m = user;
    sighting seen = {.id = row->id,
                     .own = words_among(&m->query, row->own),
                     .around = words_among(&m->query, row->around)};
    return seen.own | seen.around ? add_sighting(&m->fresh, seen) : SSK_OK;
}

/* ---- Judging ---- */

static float count_of(word_set words) { return (float)__builtin_popcountll(words); }

/* Of a file's match through `named`, which is the file itself or a part. 0 if a word is missing. */
static float strength_of(const name_query *query, const sighting *file, const sighting *named) {
    word_set own = query->required & file->own, in_part = query->required & named->own & ~own;
    word_set around = query->required & file->around & ~own & ~in_part;
    if ((own | in_part | around) != query->required || (named != file && !in_part))
        return 0;
    int pieces = 0;
    for (word_set left = named->own; left; left &= left - 1)
        pieces += query->pieces[__builtin_ctzll(left)];
    float covered = MIN((float)pieces / (float)MAX(name_length(named->id), 1), 1);
    return (count_of(own) + IN_PART * count_of(in_part) + AROUND * count_of(around)) /
           count_of(query->required) * (1 - LONG_NAME_LOSS * (1 - covered));
}

static int step_of(float strength) { return (int)(strength * STRENGTH_STEPS + 0.5F); }

/* Takes all the sightings of the next name. */
static sighting take_name(const sighting **next, const sighting *end) {
    sighting name = {.id = (*next)->id};
    for (; *next < end && (*next)->id == name.id; ++*next) {
        name.own |= (*next)->own;
        name.around |= (*next)->around;
    }
    return name;
}

static ssk_status judge(const matcher *m, name_matches *all) {
    if (!m->all.count)
        return SSK_OK;
    TRY(RESERVE(all->items, all->capacity, m->all.count));
    for (const sighting *next = m->all.items, *end = next + m->all.count; next < end;) {
        name_match best = {.key = name_key(next->id)};
        sighting file = name_item(next->id) ? (sighting){0} : take_name(&next, end);
        best.strength = strength_of(&m->query, &file, &file);
        while (next < end && name_key(next->id) == best.key) {
            sighting part = take_name(&next, end);
            float strength = strength_of(&m->query, &file, &part);
            if (strength > best.strength)
                best = (name_match){.key = best.key, .item = name_item(part.id), .strength = strength};
        }
        best.strength = (float)step_of(best.strength) / STRENGTH_STEPS;
        if (best.strength > 0)
            all->items[all->count++] = best;
    }
    return SSK_OK;
}

static ssk_status match_all(matcher *m, const index_file *file, name_matches *all) {
    if (!m->query.required)
        return SSK_OK;
    if (file->format == INDEX_FORMAT)
        TRY(gather_filed(m));
    TRY(names_read_unfiled(m->db, INT32_MAX, examine_row, m));
    TRY(merge_fresh(m));
    return judge(m, all);
}

ssk_status names_check_text(const char *text) {
    name_query query;
    ssk_status status = name_query_parse(text, &query);
    name_query_free(&query);
    return status;
}

ssk_status names_match(ssk_index *index, const char *text, name_matches *all) {
    matcher m = {.db = &index->file.db};
    *all = (name_matches){0};
    ssk_status status = name_query_parse(text, &m.query);
    if (status == SSK_OK)
        status = match_all(&m, &index->file, all);
    name_query_free(&m.query);
    free(m.all.items);
    free(m.fresh.items);
    return status;
}

static int by_key(const void *key, const void *match) {
    int32_t a = *(const int32_t *)key, b = ((const name_match *)match)->key;
    return (a > b) - (a < b);
}

const name_match *name_match_of(const name_matches *all, int32_t key) {
    return all->count ? bsearch(&key, all->items, all->count, sizeof *all->items, by_key) : NULL;
}

/* ---- Choosing ---- */

/* The matches' places, strongest first, and by key where they tie. */
static void sort_by_strength(const name_matches *all, uint32_t *order) {
    uint32_t starts[STRENGTH_STEPS + 2] = {0};
    for (size_t i = 0; i < all->count; i++)
        starts[STRENGTH_STEPS + 1 - step_of(all->items[i].strength)]++;
    for (size_t i = 1; i < COUNT_OF(starts); i++)
        starts[i] += starts[i - 1];
    for (uint32_t i = 0; i < all->count; i++)
        order[starts[STRENGTH_STEPS - step_of(all->items[i].strength)]++] = i;
}

static ssk_status passes_filter(const finder *from, const name_match *match, bool *passes) {
    const nearest_query *filter = &from->filter;
    database *db = &from->index->file.db;
    sqlite3_stmt *row;
    *passes = match->strength >= filter->least_score &&
              (!filter->owners || owner_set_meets(filter->owners, match->key, match->key));
    if (!*passes || !filter->by_size)
        return SSK_OK;
    TRY(database_query(db,
                       match->item ? "SELECT span FROM items WHERE file = ? AND number = ?"
                                   : "SELECT real_size FROM files WHERE key = ?",
                       SQL_VALUES(SQL_NUMBER(match->key), SQL_NUMBER(match->item)), &row));
    double size = row ? sqlite3_column_double(row, 0) : 0;
    *passes = size > 0 && size >= filter->least_size && size <= filter->greatest_size;
    return SSK_OK;
}

ssk_status names_choose(const finder *from, const name_matches *all, size_t count, hit_list *found) {
    *found = (hit_list){0};
    TRY(finder_check_sizes(from->index, &from->filter));
    uint32_t *order = NEW(uint32_t, all->count);
    found->items = NEW(hit, MIN(count, all->count));
    ssk_status status = order && found->items ? SSK_OK : SSK_NO_MEMORY;
    if (status == SSK_OK)
        sort_by_strength(all, order);
    for (size_t i = 0; status == SSK_OK && i < all->count && found->count < count; i++) {
        const name_match *match = &all->items[order[i]];
        bool passes;
        if ((status = passes_filter(from, match, &passes)) == SSK_OK && passes)
            found->items[found->count++] = (hit){.key = match->key,
                                                 .place = {.item = match->item},
                                                 .score = match->strength,
                                                 .rank = match->strength};
    }
    free(order);
    return status;
}

ssk_status names_find(const finder *from, const char *text, size_t count, hit_list *found) {
    name_matches all;
    *found = (hit_list){0};
    ssk_status status = names_match(from->index, text, &all);
    if (status == SSK_OK)
        status = names_choose(from, &all, count, found);
    free(all.items);
    return status;
}
