#include "base/settings.h"

#include "base/c_locale.h"
#include "base/file.h"
#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef HAVE_INIPARSER_INIPARSER_H
#include <iniparser/iniparser.h>
#else
#include <iniparser.h>
#endif

enum { FILE_LIMIT = 1 << 16, LINE_LIMIT = 512 };

static const char separators[] = " \t,";
static const char flag_words[] = "no yes false true off on 0 1";

static int find_word(const char *words, const char *word, size_t length) {
    for (int place = 0; *words; place++) {
        size_t size = strcspn(words, " ");
        if (size == length && c_strncasecmp(words, word, length) == 0)
            return place;
        words += size + (words[size] == ' ');
    }
    return -1;
}

static bool parse_number(const setting *entry, const char *text, size_t length, double *number) {
    char *end;
    *number = entry->type == SETTING_REAL || entry->type == SETTING_TRIPLE ? c_strtod(text, &end)
                                                                           : (double)strtoll(text, &end, 10);
    return length > 0 && end == text + length && *number >= entry->low && *number <= entry->high;
}

static bool parse_items(const setting *entry, const char *text, void *field) {
    setting_list list = {0};
    int subset = 0;
    for (size_t length; *(text += strspn(text, separators)); text += length) {
        length = strcspn(text, separators);
        double number;
        if (entry->type == SETTING_SUBSET) {
            int place = find_word(entry->words, text, length);
            if (place < 0)
                return false;
            subset |= 1 << place;
        } else if (list.count < SETTING_LIST_SIZE && parse_number(entry, text, length, &number)) {
            list.values[list.count++] = (int)number;
        } else {
            return false;
        }
    }
    if (subset)
        *(int *)field = subset;
    else if (list.count)
        *(setting_list *)field = list;
    return subset || list.count;
}

static bool parse_triple(const setting *entry, const char *text, float *field) {
    for (int i = 0; i < 3; i++) {
        double number;
        size_t length = strcspn(text += strspn(text, separators), separators);
        if (!parse_number(entry, text, length, &number))
            return false;
        field[i] = (float)number;
        text += length;
    }
    return !text[strspn(text, separators)];
}

ssk_status setting_parse(const setting *entry, const char *text, void *structure) {
    void *field = (char *)structure + entry->offset;
    double number;
    int place;
    switch (entry->type) {
    case SETTING_INTEGER:
    case SETTING_REAL:
        if (!parse_number(entry, text, strlen(text), &number))
            return FAIL(SSK_INVALID, "'%s' is not a %snumber from %.10g to %.10g", text,
                        entry->type == SETTING_REAL ? "" : "whole ", entry->low, entry->high);
        if (entry->type == SETTING_REAL)
            *(float *)field = (float)number;
        else
            *(int *)field = (int)number;
        return SSK_OK;
    case SETTING_FLAG:
        if ((place = find_word(flag_words, text, strlen(text))) < 0)
            return FAIL(SSK_INVALID, "'%s' is neither yes nor no", text);
        *(int *)field = place % 2;
        return SSK_OK;
    case SETTING_CHOICE:
        if ((place = find_word(entry->words, text, strlen(text))) < 0)
            return FAIL(SSK_INVALID, "'%s' is not one of: %s", text, entry->words);
        *(int *)field = place;
        return SSK_OK;
    case SETTING_TRIPLE:
        return parse_triple(entry, text, field)
                   ? SSK_OK
                   : FAIL(SSK_INVALID, "'%s' is not three numbers from %.10g to %.10g", text, entry->low,
                          entry->high);
    case SETTING_SUBSET:
        return parse_items(entry, text, field)
                   ? SSK_OK
                   : FAIL(SSK_INVALID, "'%s' is not one or more of: %s", text, entry->words);
    default:
        return parse_items(entry, text, field)
                   ? SSK_OK
                   : FAIL(SSK_INVALID, "'%s' is not 1 to %d whole numbers from %.10g to %.10g", text,
                          SETTING_LIST_SIZE, entry->low, entry->high);
    }
}

static void print_words(const char *words, unsigned chosen, char *text) {
    for (char *end = text; *words; chosen >>= 1) {
        int size = (int)strcspn(words, " ");
        if (chosen & 1)
            end += sprintf(end, "%s%.*s", end == text ? "" : " ", size, words);
        words += size + (words[size] == ' ');
    }
}

/* The shortest text that reads back as the same float. */
static void print_real(float value, char *text) {
    locale_t hosts = uselocale(c_locale());
    for (int digits = 6; digits <= 9; digits++)
        if (sprintf(text, "%.*g", digits, value) > 0 && (float)c_strtod(text, NULL) == value)
            break;
    uselocale(hosts);
}

void setting_print(const setting *entry, const void *structure, char text[SETTING_TEXT_SIZE]) {
    const void *field = (const char *)structure + entry->offset;
    const setting_list *list = field;
    const int *integer = field;
    *text = '\0';
    switch (entry->type) {
    case SETTING_INTEGER:
        sprintf(text, "%d", *integer);
        break;
    case SETTING_REAL:
        print_real(*(const float *)field, text);
        break;
    case SETTING_TRIPLE:
        for (int i = 0; i < 3; i++) {
            text += sprintf(text, "%s", i ? " " : "");
            print_real(((const float *)field)[i], text);
            text += strlen(text);
        }
        break;
    case SETTING_FLAG:
    case SETTING_CHOICE:
        print_words(entry->type == SETTING_FLAG ? flag_words : entry->words, 1U << *integer, text);
        break;
    case SETTING_SUBSET:
        print_words(entry->words, (unsigned)*integer, text);
        break;
    default:
        for (int i = 0; i < list->count; i++)
            text += sprintf(text, "%s%d", i ? " " : "", list->values[i]);
    }
}

/* Copies the text without what iniparser rejects (a byte-order mark, a comment after a section, a long
 * comment), and puts its line number before each key, so that iniparser keeps both of two equal keys. */
static ssk_status write_numbered(char *text, int descriptor) {
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    for (char *blank = text; (blank = strstr(blank, "\xc2\xa0"));) /* no-break spaces, from a pasted page */
        blank[0] = blank[1] = ' ';
    for (int number = 1; *text; number++) {
        size_t whole = strcspn(text, "\r\n"), indent = strspn(text, " \t"), length = strcspn(text, "#;\r\n");
        while (length > indent && strchr(" \t\v\f", text[length - 1]))
            length--;
        if (length > LINE_LIMIT)
            return FAIL(SSK_INVALID, "line %d is longer than %d characters", number, LINE_LIMIT);
        bool section = text[indent] == '[';
        if (length > indent &&
            (section ? text[length - 1] != ']' : !memchr(text, '=', length) || text[length - 1] == '\\'))
            return FAIL(SSK_INVALID, "line %d is neither [section] nor key = value", number);
        if (length > indent && section)
            dprintf(descriptor, "%.*s\n", (int)length, text);
        else if (length > indent)
            dprintf(descriptor, "%d|%.*s\n", number, (int)(length - indent), text + indent);
        text += whole;
        text += text[0] == '\r' && text[1] == '\n' ? 2 : *text != '\0';
    }
    return SSK_OK;
}

/* Turns "section:LINE|key" into "section.key". Returns the line, or 0 for a section's own entry. */
static long entry_key(const dictionary *entries, ssize_t place, char key[2 * LINE_LIMIT + 2]) {
    const char *entry = entries->key[place],
               *colon = entry && entries->val[place] ? strchr(entry, ':') : NULL;
    const char *bar = colon ? strchr(colon, '|') : NULL;
    if (!bar)
        return 0;
    snprintf(key, 2 * LINE_LIMIT + 2, "%.*s.%s", (int)(colon - entry), entry, bar + 1);
    return MAX(strtol(colon + 1, NULL, 10), 1);
}

static ssk_status assign_entries(const dictionary *entries, setting_assign assign, void *user) {
    char key[2 * LINE_LIMIT + 2], earlier[2 * LINE_LIMIT + 2];
    bool any = false;
    for (ssize_t i = 0; i < entries->size; i++) {
        long line = entry_key(entries, i, key), earlier_line;
        if (!line)
            continue;
        any = true;
        if (key[0] == '.')
            return FAIL(SSK_INVALID, "line %ld: %s stands before any [section]", line, key + 1);
        for (ssize_t j = 0; j < i; j++)
            if ((earlier_line = entry_key(entries, j, earlier)) && strcmp(key, earlier) == 0)
                return FAIL(SSK_INVALID, "line %ld: %s was already set on line %ld", line, key, earlier_line);
        ssk_status status = assign(user, key, entries->val[i]);
        if (status != SSK_OK)
            return FAIL(status, "line %ld: %s", line, error_message());
    }
    return any ? SSK_OK : FAIL(SSK_INVALID, "holds no settings");
}

static int stay_silent(const char *format, ...) {
    (void)format;
    return 0;
}

static ssk_status parse_text(const ssk_buffer *text, setting_assign assign, void *user) {
    if (memchr(text->bytes, '\0', text->size))
        return FAIL(SSK_INVALID, "not UTF-8 text (if it is UTF-16, save it as UTF-8)");
    int descriptor = memfd_create("settings", MFD_CLOEXEC); /* iniparser reads only from a path */
    if (descriptor < 0)
        return FAIL_ERRNO("memfd_create");
    ssk_status status = write_numbered(text->bytes, descriptor);
    if (status == SSK_OK) {
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
        iniparser_set_error_callback(stay_silent);
        locale_t hosts = uselocale(c_locale()); /* it lowers the keys' case */
        dictionary *entries = iniparser_load(path);
        uselocale(hosts);
        iniparser_set_error_callback(NULL);
        status = entries ? assign_entries(entries, assign, user)
                         : FAIL(SSK_INVALID, "cannot be parsed as INI (is /proc mounted?)");
        iniparser_freedict(entries);
    }
    close(descriptor);
    return status;
}

ssk_status settings_read_file(const char *path, setting_assign assign, void *user) {
    ssk_buffer text;
    TRY(file_read(path, FILE_LIMIT, &text));
    ssk_status status = parse_text(&text, assign, user);
    free(text.bytes);
    return error_about(path, status);
}

ssk_status settings_read_json(const char *text, setting_assign assign, void *user) {
    json_t *settings = json_loads(text, 0, NULL), *value;
    ssk_status status = json_is_object(settings) ? SSK_OK : FAIL(SSK_DAMAGED, "its settings are missing");
    const char *key;
    json_object_foreach(settings, key, value)
        if (status == SSK_OK)
            status = assign(user, key, json_is_string(value) ? json_string_value(value) : "");
    json_decref(settings);
    return status;
}

static size_t section_length(const char *key) { return (size_t)(strrchr(key, '.') - key); }

/* Prints the section that `first` is in, unless an earlier key is in it too. */
static void print_section(FILE *stream, json_t *settings, const char *first) {
    size_t length = section_length(first);
    bool begun = false;
    const char *key;
    json_t *value;
    json_object_foreach(settings, key, value) {
        if (strncmp(key, first, length + 1) != 0)
            continue;
        if (!begun && strcmp(key, first) != 0)
            return;
        if (!begun)
            fprintf(stream, "%s[%.*s]\n", ftell(stream) ? "\n" : "", (int)length, key);
        fprintf(stream, "%s = %s\n", key + length + 1, json_string_value(value));
        begun = true;
    }
}

char *settings_to_ini(json_t *settings) {
    char *text = NULL;
    size_t size;
    FILE *stream = settings ? open_memstream(&text, &size) : NULL;
    if (!stream)
        return NULL;
    const char *key;
    json_t *value;
    json_object_foreach(settings, key, value)
        print_section(stream, settings, key);
    fclose(stream);
    return text;
}

const char *settings_first_difference(json_t *a, json_t *b) {
    const char *key;
    json_t *value, *sides[] = {a, b};
    for (int side = 0; side < 2; side++)
        json_object_foreach(sides[side], key, value)
            if (!json_equal(value, json_object_get(sides[!side], key)))
                return key;
    return NULL;
}
