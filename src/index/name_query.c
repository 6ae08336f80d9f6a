#include "index/name_query.h"

#include "base/memory.h"
#include "index/name_words.h"
#include "shapeseek/index.h"

#include <string.h>

/* English endings: singular, then plural. A stemmer would go too far, and take a bearing for a bear. */
static const char *const ENDINGS[][2] = {
    {"", "s"},        {"s", "ses"},    {"x", "xes"},       {"z", "zes"},     {"ch", "ches"},
    {"sh", "shes"},   {"o", "oes"},    {"y", "ies"},       {"lf", "lves"},   {"ife", "ives"},
    {"eaf", "eaves"}, {"man", "men"},  {"tooth", "teeth"}, {"foot", "feet"}, {"mouse", "mice"},
    {"axis", "axes"}, {"dius", "dii"}, {"ix", "ices"},     {"ex", "ices"}};
enum { SHORTEST_SINGULAR = 2, LONGEST_PREFIX = 2 /* as in M3, v2 and 20mm */ };

/* A name need not have these. */
static const char *const LITTLE_WORDS[] = {"a", "an", "the", "of", "for", "with"};

typedef struct {
    name_words split;
    size_t starts[MOST_QUERY_WORDS + 1], count; /* of the query's words, in `split` */
    char phrase[MOST_NAME_BYTES + MOST_NAME_WORDS + 1];
} parser;

static size_t length_of(const name_word *word) { return (size_t)(word->end - word->start); }

/* Whether a name must have it straight after the one before. */
static bool is_bound(const name_word *word) {
    if (word->link != AFTER_NOTHING)
        return word->link == AFTER_POINT;
    if (word->kind == WORD_SIGN || word[-1].kind == WORD_SIGN)
        return word->kind == word[-1].kind;
    return word->kind != word[-1].kind &&
           length_of(word->kind == WORD_LETTERS ? word : word - 1) <= LONGEST_PREFIX;
}

static ssk_status add_other_number(name_clue *clue, const char *phrase, const char *const endings[2],
                                   int from) {
    size_t length = strlen(strrchr(phrase, ' ') + 1), ending = strlen(endings[from]);
    const char *stem_end = phrase + strlen(phrase) - MIN(ending, length);
    if (length < ending || strcmp(stem_end, endings[from]) != 0 ||
        length - ending + strlen(endings[0]) < SHORTEST_SINGULAR || (!*endings[0] && stem_end[-1] == 's'))
        return SSK_OK;
    return path_list_add(&clue->phrases,
                         text_format("%.*s%s ", (int)(stem_end - phrase), phrase, endings[!from]));
}

/* For the words from `first` to `last`, written as one. */
static ssk_status add_clue(name_query *query, parser *p, size_t first, size_t last) {
    const name_word *start = p->split.words + p->starts[first], *end = p->split.words + p->starts[last + 1];
    char *next = p->phrase;
    int pieces = 0;
    for (const name_word *word = start; word < end; word++) {
        if (word == start || is_bound(word)) {
            *next++ = ' ';
            pieces++;
        }
        next = mempcpy(next, p->split.bytes + word->start, length_of(word));
    }
    *next = '\0';
    TRY(RESERVE(query->clues, query->capacity, query->clue_count + 1));
    name_clue *clue = &query->clues[query->clue_count++];
    *clue = (name_clue){.words = (UINT64_MAX >> (63 - last)) & (UINT64_MAX << first), .pieces = pieces};
    TRY(path_list_add(&clue->phrases, text_format("%s ", p->phrase)));
    for (size_t i = 0; end[-1].kind == WORD_LETTERS && i < 2 * COUNT_OF(ENDINGS); i++)
        TRY(add_other_number(clue, p->phrase, ENDINGS[i / 2], (int)(i % 2)));
    return SSK_OK;
}

/* What parts a word from the one before, if both have letters there; else -1. */
static int seam_before(const parser *p, size_t number) {
    const name_word *word = p->split.words + p->starts[number];
    return number && number < p->count && word->kind == WORD_LETTERS && word[-1].kind == WORD_LETTERS
               ? word->link
               : -1;
}

/* `tool head` finds toolhead, and iPhoneCase finds IPHONECASE. */
static ssk_status add_clues(name_query *query, parser *p) {
    for (size_t i = 0; i < p->count; i++)
        TRY(add_clue(query, p, i, i));
    for (size_t i = 0, run = 0; i < p->count; i++) {
        if (seam_before(p, i) >= 0)
            TRY(add_clue(query, p, i - 1, i));
        run = seam_before(p, i) == AFTER_NOTHING ? run : i;
        if (run + 1 < i && seam_before(p, i + 1) != AFTER_NOTHING)
            TRY(add_clue(query, p, run, i));
    }
    return SSK_OK;
}

/* An `a` that follows a name, as in `bracket a`, is a part of it. */
static bool is_little(const parser *p, size_t number, bool follows_name) {
    const name_word *word = p->split.words + p->starts[number];
    if (number + 1 == p->count || word->link != AFTER_GAP || word[1].link != AFTER_GAP ||
        (follows_name && length_of(word) == 1))
        return false;
    for (size_t i = 0; i < COUNT_OF(LITTLE_WORDS); i++)
        if (strlen(LITTLE_WORDS[i]) == length_of(word) &&
            memcmp(LITTLE_WORDS[i], p->split.bytes + word->start, length_of(word)) == 0)
            return true;
    return false;
}

static ssk_status parse(parser *p, name_query *query) {
    p->count = 0;
    for (size_t i = 0; i < p->split.count; i++) {
        if (is_bound(&p->split.words[i]))
            continue;
        if (p->count == MOST_QUERY_WORDS)
            return FAIL(SSK_INVALID, "the text has more than %d words", MOST_QUERY_WORDS);
        p->starts[p->count++] = i;
    }
    p->starts[p->count] = p->split.count;
    bool is_required = false;
    for (size_t i = 0; i < p->count; i++) {
        is_required = !is_little(p, i, is_required);
        query->required |= (word_set)is_required << i;
    }
    return add_clues(query, p);
}

ssk_status name_query_parse(const char *text, name_query *parsed) {
    *parsed = (name_query){0};
    size_t length = strnlen(text, SSK_LONGEST_TEXT + 1);
    if (length > SSK_LONGEST_TEXT)
        return FAIL(SSK_INVALID, "the text is longer than %d bytes", SSK_LONGEST_TEXT);
    parser *p = memory_aligned(sizeof *p);
    if (!p)
        return SSK_NO_MEMORY;
    name_split(text, length, &p->split);
    ssk_status status = parse(p, parsed);
    free(p);
    return status;
}

void name_query_free(name_query *unused) {
    for (size_t i = 0; i < unused->clue_count; i++)
        path_list_free(&unused->clues[i].phrases);
    free(unused->clues);
}
