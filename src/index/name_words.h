/* Splitting a name, or what a user has typed, into words without case or accents. */
#ifndef INDEX_NAME_WORDS_H
#define INDEX_NAME_WORDS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for a longest path. What passes it is left out. */
enum { MOST_NAME_WORDS = PATH_MAX / 2, MOST_NAME_BYTES = 3 * PATH_MAX };

/* In a script without spaces, each sign is a word. */
typedef enum { WORD_LETTERS, WORD_NUMBER, WORD_SIGN } word_kind;
/* What lies between a word and the one before. The point is that of 2.4 or 2,4. */
typedef enum { AFTER_GAP, AFTER_NOTHING, AFTER_POINT } word_link;

typedef struct {
    uint16_t start, end; /* in `bytes` */
    uint8_t kind, link;
    bool took_capital; /* from capitals before it, which is right in XYJoint and wrong in PCBholder */
} name_word;

typedef struct {
    char bytes[MOST_NAME_BYTES]; /* of all words, with nothing between them */
    name_word words[MOST_NAME_WORDS];
    size_t count;
} name_words;

/* A byte that is not UTF-8 is a gap. */
void name_split(const char *text, size_t length, name_words *split);

/* What a name is found by: its words in order, and then other spellings, such as `toolhead` for tool_head.
 * Each term has a space on both sides. Starts as zeros. */
typedef struct {
    char text[6 * MOST_NAME_BYTES];
    size_t length;
} name_terms;

void name_terms_add(name_terms *terms, const name_words *split);

#endif
