/* What a user has typed, as the phrases to look for among a name's terms. */
#ifndef INDEX_NAME_QUERY_H
#define INDEX_NAME_QUERY_H

#include "base/paths.h"

enum { MOST_QUERY_WORDS = 64 };

/* Bit i stands for the query's word i. Here M3x8 is one word, and so is a run of signs without spaces. */
typedef uint64_t word_set;

/* A name that holds any of the phrases has these words. */
typedef struct {
    word_set words;
    path_list phrases; /* spelt like name_terms */
} name_clue;

/* Needs name_query_free() even after a failure. */
typedef struct {
    word_set required;                /* 0 if the text has no words */
    uint8_t pieces[MOST_QUERY_WORDS]; /* how many of a name's words each makes */
    name_clue *clues;
    size_t clue_count, capacity;
} name_query;

/* SSK_INVALID for a text that is too long. */
ssk_status name_query_parse(const char *text, name_query *parsed);
void name_query_free(name_query *unused);

#endif
