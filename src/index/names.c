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

/* That a name has a clue, or has it around: the name's id, 8 bits for the clue's place, and 1 for where. */
typedef uint64_t sighting;
_Static_assert(3 * MOST_QUERY_WORDS <= 256, "a word adds up to three clues");

static sighting sighting_of(int64_t id, size_t clue, bool is_around) {
    return (uint64_t)id << 9 | clue << 1 | is_around;
}
static int64_t id_of(sighting seen) { return (int64_t)(seen >> 9); }

typedef struct {
    sighting *items; /* ascending */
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

/* Empties `fresh` into `all`. */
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
        *place = old && all[old - 1] > m->fresh.items[*fresh - 1] ? all[--old] : m->fresh.items[--*fresh];
    }
    return SSK_OK;
}

static ssk_status read_sightings(matcher *m, const char *expression, size_t clue, bool is_around) {
    sqlite3_stmt *row;
    TRY(database_query(m->db, "SELECT rowid FROM names WHERE names MATCH ? ORDER BY rowid",
                       SQL_VALUES(SQL_STRING(expression)), &row));
    while (row) {
        TRY(add_sighting(&m->fresh, sighting_of(sqlite3_column_int64(row, 0), clue, is_around)));
        TRY(database_next(m->db, &row));
    }
    return merge_fresh(m);
}

/* A phrase has only letters, digits and spaces, so within quotes it is never FTS5's syntax. */
static ssk_status look_up(matcher *m, size_t place, bool is_around) {
    const name_clue *clue = &m->query.clues[place];
    char *expression = text_copy(is_around ? "around: (" : "own: (");
    for (size_t i = 0; expression && i < clue->phrases.count; i++) {
        char *start = expression;
        expression = text_format("%s\"%s\"%s", start, clue->phrases.paths[i],
                                 i + 1 < clue->phrases.count ? " OR " : ")");
        free(start);
    }
    ssk_status status = expression ? read_sightings(m, expression, place, is_around) : SSK_NO_MEMORY;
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
        int32_t key = name_key(id_of(m->all.items[i]));
        while (row && sqlite3_column_int(row, 0) < key)
            TRY(database_next(m->db, &row));
        if (!row || sqlite3_column_int(row, 0) != key)
            m->all.items[kept++] = m->all.items[i];
    }
    m->all.count = kept;
    return SSK_OK;
}

static ssk_status gather_filed(matcher *m) {
    for (size_t i = 0; i < 2 * m->query.clue_count; i++)
        TRY(look_up(m, i / 2, i % 2));
    return drop_unfiled(m);
}

static bool has_clue(const char *terms, const name_clue *clue) {
    for (size_t i = 0; i < clue->phrases.count; i++)
        if (strstr(terms, clue->phrases.paths[i]))
            return true;
    return false;
}

static ssk_status examine_row(void *user, const name_row *row) {
    matcher *m = user;
    for (size_t i = 0; i < 2 * m->query.clue_count; i++)
        if (has_clue(i % 2 ? row->around : row->own, &m->query.clues[i / 2]))
            TRY(add_sighting(&m->fresh, sighting_of(row->id, i / 2, i % 2)));
    return SSK_OK;
}

/* ---- Judging ---- */

/* The query's words that one name has. */
typedef struct {
    int64_t id;
    word_set own, around;
    int covered; /* of the name's own words */
} name_evidence;

static float count_of(word_set words) { return (float)__builtin_popcountll(words); }

/* Of a file's match through `named`, which is the file itself or a part. 0 if a word is missing. */
static float strength_of(const name_query *query, const name_evidence *file, const name_evidence *named) {
    word_set own = query->required & file->own, in_part = query->required & named->own & ~own;
    word_set around = query->required & file->around & ~own & ~in_part;
    if ((own | in_part | around) != query->required || (named != file && !in_part))
        return 0;
    float covered = MIN((float)named->covered / (float)MAX(name_length(named->id), 1), 1);
    return (count_of(own) + IN_PART * count_of(in_part) + AROUND * count_of(around)) /
           count_of(query->required) * (1 - LONG_NAME_LOSS * (1 - covered));
}

static int step_of(float strength) { return (int)(strength * STRENGTH_STEPS + 0.5F); }

/* Takes all the sightings of the next name. Words that it has only joined make one word of it. */
static name_evidence take_name(const name_query *query, const sighting **next, const sighting *end) {
    name_evidence name = {.id = id_of(**next)};
    for (; *next < end && id_of(**next) == name.id; ++*next) {
        const name_clue *clue = &query->clues[**next >> 1 & 0xff];
        bool is_around = **next & 1;
        name.covered += is_around || name.own & clue->words ? 0 : clue->pieces;
        *(is_around ? &name.around : &name.own) |= clue->words;
    }
    return name;
}

static ssk_status judge(const matcher *m, name_matches *all) {
    if (!m->all.count)
        return SSK_OK;
    TRY(RESERVE(all->items, all->capacity, m->all.count));
    for (const sighting *next = m->all.items, *end = next + m->all.count; next < end;) {
        name_match best = {.key = name_key(id_of(*next))};
        name_evidence file = name_item(id_of(*next)) ? (name_evidence){0} : take_name(&m->query, &next, end);
        best.strength = strength_of(&m->query, &file, &file);
        while (next < end && name_key(id_of(*next)) == best.key) {
            name_evidence part = take_name(&m->query, &next, end);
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
