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
    int pieces;        /* how many of a name's words a phrase makes */
    path_list phrases; /* spelt like name_terms */
} name_clue;

/* Needs name_query_free() even after a failure. */
typedef struct {
    word_set required; /* 0 if the text has no words */
    name_clue *clues;  /* those of one word come first */
    size_t clue_count, capacity;
} name_query;

/* SSK_INVALID for a text that is too long. */
ssk_status name_query_parse(const char *text, name_query *parsed);
void name_query_free(name_query *unused);

#endif
