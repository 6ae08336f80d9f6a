#include "index/name_words.h"

#include "base/memory.h"

#include <string.h>
#include <utf8proc.h>

typedef enum { GAP, POINT, SMALL, CAPITAL, DIGIT, SIGN, MARK, IGNORED } letter_class;

typedef struct {
    int32_t first, last;
} code_range;

/* Accents, and the vowel points of Hebrew and Arabic. Other scripts' marks tell words apart. */
static const code_range ACCENTS[] = {{0x0300, 0x036f}, {0x0483, 0x06ed}, {0x1ab0, 0x1aff},  {0x1dc0, 0x1dff},
                                     {0x20d0, 0x20ff}, {0xfe00, 0xfe2f}, {0xe0100, 0xe01ef}};
/* Thai, Lao, Tibetan, Myanmar, Hangul, Khmer, kana and Han. */
static const code_range UNSPACED[] = {{0x0e00, 0x109f},  {0x1100, 0x115f}, {0x1780, 0x17ff},
                                      {0x2e80, 0xa4cf},  {0xf900, 0xfaff}, {0x1b000, 0x1b16f},
                                      {0x20000, 0x3ffff}};
/* A Hangul syllable's vowel and ending stay with its first consonant. */
static const code_range SYLLABLE_ENDS[] = {{0x1160, 0x11ff}};
enum { FIRST_PICTOGRAPH = 0x2600, TIMES = 0xd7, LONGEST_DECOMPOSITION = 18 };

/* Letters that Unicode does not decompose, as people type them without the key. */
static const struct {
    int32_t code;
    const char *plain;
} PLAIN[] = {{0xe6, "ae"}, {0xf0, "d"},  {0xf8, "o"},  {0xfe, "th"}, {0x111, "d"},
             {0x127, "h"}, {0x131, "i"}, {0x142, "l"}, {0x153, "oe"}};

static bool is_among(int32_t code, const code_range *ranges, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return false;
}
#define IS_AMONG(code, ranges) is_among(code, ranges, COUNT_OF(ranges))

static letter_class class_of_ascii(int32_t code) {
    return code >= 'a' && code <= 'z'   ? SMALL
           : code >= 'A' && code <= 'Z' ? CAPITAL
           : code >= '0' && code <= '9' ? DIGIT
           : code == '.' || code == ',' ? POINT
                                        : GAP;
}

static letter_class class_of(int32_t code) {
    switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LT:
        return CAPITAL;
    case UTF8PROC_CATEGORY_LL:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_NL:
        return IS_AMONG(code, SYLLABLE_ENDS) ? MARK : IS_AMONG(code, UNSPACED) ? SIGN : SMALL;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC:
    case UTF8PROC_CATEGORY_ME:
        return IS_AMONG(code, ACCENTS) ? IGNORED : MARK;
    case UTF8PROC_CATEGORY_ND:
        return DIGIT;
    case UTF8PROC_CATEGORY_SO:
        return code >= FIRST_PICTOGRAPH ? SIGN : GAP;
    case UTF8PROC_CATEGORY_CF:
        return IGNORED;
    default:
        return GAP;
    }
}

/* ---- Splitting ---- */

typedef struct {
    name_words *split;
    uint16_t used;
    letter_class previous;
    word_link link;        /* that the next word gets */
    uint16_t last_capital; /* where it starts, if it follows another capital; else 0 */
} splitter;

static void start_word(splitter *s, word_kind kind) {
    bool is_decimal = s->link == AFTER_POINT && kind == WORD_NUMBER;
    s->split->words[s->split->count++] = (name_word){
        .start = s->used, .kind = kind, .link = s->link == AFTER_POINT && !is_decimal ? AFTER_GAP : s->link};
}

/* The last of several capitals starts the next word. */
static void take_capital(splitter *s) {
    name_word *word = &s->split->words[s->split->count++];
    word[-1].end = s->last_capital;
    *word = (name_word){.start = s->last_capital, .link = AFTER_NOTHING, .took_capital = true};
}

static void add_letter(splitter *s, letter_class class, const void *bytes, size_t size) {
    bool is_in_word = s->link == AFTER_NOTHING;
    if (class == GAP || class == POINT) {
        s->link = class == POINT && s->previous == DIGIT ? AFTER_POINT : AFTER_GAP;
        s->previous = GAP;
        return;
    }
    if (class == IGNORED || (class == MARK && !is_in_word) || s->used + size > MOST_NAME_BYTES ||
        s->split->count == MOST_NAME_WORDS)
        return;
    if (class == SMALL && s->previous == CAPITAL && s->last_capital)
        take_capital(s);
    else if (class == SIGN ||
             (class != MARK && class != s->previous && !(class == SMALL && s->previous == CAPITAL)))
        start_word(s, class == SIGN ? WORD_SIGN : class == DIGIT ? WORD_NUMBER : WORD_LETTERS);
    s->last_capital = class == CAPITAL && s->previous == CAPITAL ? s->used : 0;
    s->previous = class == MARK ? s->previous : class;
    s->link = AFTER_NOTHING;
    memcpy(s->split->bytes + s->used, bytes, size);
    s->split->words[s->split->count - 1].end = s->used += (uint16_t)size;
}

static void add_ascii(splitter *s, int32_t code) {
    letter_class class = class_of_ascii(code);
    add_letter(s, class, &(char){(char)(class == CAPITAL ? code - 'A' + 'a' : code)}, 1);
}

static size_t spell(int32_t code, utf8proc_uint8_t *bytes) {
    for (size_t i = 0; i < COUNT_OF(PLAIN); i++)
        if (PLAIN[i].code == code)
            return (size_t)(stpcpy((char *)bytes, PLAIN[i].plain) - (char *)bytes);
    return (size_t)utf8proc_encode_char(code, bytes);
}

static size_t decompose(int32_t code, utf8proc_option_t how, int32_t pieces[LONGEST_DECOMPOSITION]) {
    utf8proc_ssize_t count = utf8proc_decompose_char(code, pieces, LONGEST_DECOMPOSITION, how, NULL);
    return count > 0 && count <= LONGEST_DECOMPOSITION ? (size_t)count : 0;
}

/* A letter's case is noted before it is folded. */
static void add_decomposed(splitter *s, int32_t code) {
    int32_t pieces[LONGEST_DECOMPOSITION], folded[LONGEST_DECOMPOSITION];
    size_t count = decompose(code, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT, pieces);
    for (const int32_t *piece = pieces; piece < pieces + count; piece++) {
        utf8proc_uint8_t bytes[4 * LONGEST_DECOMPOSITION];
        size_t size = 0;
        for (size_t i = 0, letters = decompose(*piece, UTF8PROC_CASEFOLD, folded); i < letters; i++)
            size += spell(folded[i], bytes + size);
        add_letter(s, *piece < 0x80 ? class_of_ascii(*piece) : class_of(*piece), bytes, size);
    }
}

void name_split(const char *text, size_t length, name_words *split) {
    splitter s = {.split = split};
    split->count = 0;
    for (const utf8proc_uint8_t *next = (const void *)text, *end = next + length; next < end;) {
        int32_t code = *next;
        utf8proc_ssize_t size = code < 0x80 ? 1 : utf8proc_iterate(next, end - next, &code);
        if (size < 0 || code < 0x80 || code == TIMES)
            add_ascii(&s, size < 0 ? ' ' : code == TIMES ? 'x' : code);
        else
            add_decomposed(&s, code);
        next += MAX(size, 1);
    }
}

/* ---- Terms ---- */

static void add_term(name_terms *terms, const name_words *split, size_t start, size_t end) {
    if (start == end || terms->length + (end - start) + 3 > sizeof terms->text)
        return;
    char *next = terms->text + terms->length;
    if (!terms->length)
        *next++ = ' ';
    next = mempcpy(next, split->bytes + start, end - start);
    terms->length = (size_t)(stpcpy(next, " ") - terms->text);
}

static void add_other_spellings(name_terms *terms, const name_words *split, const name_word *word) {
    size_t start = word->start;
    if (word->kind == WORD_NUMBER && word->link != AFTER_POINT && split->bytes[start] == '0') {
        while (start + 1 < word->end && split->bytes[start] == '0')
            start++;
        add_term(terms, split, start, word->end);
    }
    if (word == split->words || word->kind != WORD_LETTERS || word[-1].kind != WORD_LETTERS)
        return;
    add_term(terms, split, word[-1].start, word->end);
    if (word->took_capital) {
        do
            start++;
        while (start < word->end && (split->bytes[start] & 0xc0) == 0x80);
        add_term(terms, split, word[-1].start, start);
        if (word->end - start > 1) /* the s of LEDs is no word */
            add_term(terms, split, start, word->end);
    }
    const name_word *first = word, *next = word + 1;
    if (next < split->words + split->count && next->kind == WORD_LETTERS && next->link == AFTER_NOTHING)
        return;
    while (first->link == AFTER_NOTHING && first[-1].kind == WORD_LETTERS)
        first--;
    if (first + 1 < word)
        add_term(terms, split, first->start, word->end);
}

void name_terms_add(name_terms *terms, const name_words *split) {
    const name_word *end = split->words + split->count;
    terms->text[terms->length] = '\0';
    for (const name_word *word = split->words; word < end; word++)
        add_term(terms, split, word->start, word->end);
    for (const name_word *word = split->words; word < end; word++)
        add_other_spellings(terms, split, word);
}
