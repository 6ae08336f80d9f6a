#include "formats/archive/directory.h"

#include "base/memory.h"
#include "base/paths.h"

#include <jansson.h>
#include <string.h>

static bool is_utf8(const uint8_t *text, size_t size) {
    size_t ascii = 0;
    while (ascii < size && text[ascii] < 0x80)
        ascii++;
    if (ascii == size)
        return true;
    json_t *checked = json_stringn((const char *)text, size);
    json_decref(checked);
    return checked != NULL;
}

/* In Big5, Shift-JIS and GBK, a letter's second byte may be that of a backslash. A few such names pass for
 * UTF-8 too, and would be left with a hidden file's name. */
static bool is_half_of_letter(const uint8_t *name, size_t size, size_t i, bool as_utf8) {
    return name[i] == '\\' && i && name[i - 1] >= 0x80 &&
           (!as_utf8 || memrchr(name, '.', size) == name + i + 1);
}

/* A name that is not UTF-8 is in code page 437, by ZIP's rule. Each byte has a letter of its own there, so
 * names in other encodings stay distinct. */
static char *copy_name(const uint8_t *name, size_t size) {
    static const uint_least16_t upper_half[] = u"ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»"
                                               u"░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀"
                                               u"αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";
    _Static_assert(COUNT_OF(upper_half) == 128 + 1, "a letter for each byte");
    bool as_utf8 = is_utf8(name, size);
    char *copy = NEW(char, (as_utf8 ? size + 2 : 3 * size) + 1), *end = copy;
    for (size_t i = 0; copy && i < size; i++) {
        unsigned letter = is_half_of_letter(name, size, i, as_utf8) ? u'＼'
                          : as_utf8 || name[i] < 0x80               ? 0
                                                                    : upper_half[name[i] - 0x80];
        if (!letter) {
            *end++ = name[i] ? (char)name[i] : '_';
            continue;
        }
        if (letter >= 0x800)
            *end++ = (char)(0xe0 | letter >> 12);
        *end++ = (char)(letter >= 0x800 ? 0x80 | (letter >> 6 & 0x3f) : 0xc0 | letter >> 6);
        *end++ = (char)(0x80 | (letter & 0x3f));
    }
    return copy;
}

ssk_status directory_add(directory *list, member added, const void *name, size_t length) {
    if (list->count == MAX_MEMBERS)
        return fail_as_crowded();
    TRY(RESERVE(list->members, list->capacity, list->count + 1));
    if (!(added.name = copy_name(name, length)))
        return SSK_NO_MEMORY;
    bool is_folder = !length || strchr("/\\", strchr(added.name, '\0')[-1]);
    path_tidy(added.name);
    added.spelling = hash_bytes(name, length).low;
    added.place = (uint32_t)list->count;
    if (is_folder || !*added.name)
        free(added.name);
    else
        list->members[list->count++] = added;
    return SSK_OK;
}

static int by_name_then_place(const void *a_pointer, const void *b_pointer) {
    const member *a = a_pointer, *b = b_pointer;
    int order = strcmp(a->name, b->name);
    return order ? order : a->place < b->place ? -1 : 1;
}

static int by_spelling_then_place(const void *a_pointer, const void *b_pointer) {
    const member *a = a_pointer, *b = b_pointer;
    return (a->spelling != b->spelling ? a->spelling < b->spelling : a->place < b->place) ? -1 : 1;
}

static void drop_replaced(directory *list) {
    member *members = list->members;
    size_t kept = 0;
    qsort(members, list->count, sizeof *members, by_spelling_then_place);
    for (size_t i = 0; i < list->count; i++)
        if (i + 1 < list->count && members[i].spelling == members[i + 1].spelling)
            free(members[i].name);
        else
            members[kept++] = members[i];
    list->count = kept;
}

/* part.stl.gz becomes part~7.stl.gz. */
static ssk_status add_number(member *twin) {
    const char *name = path_name(twin->name), *dot = strchrnul(name + 1, '.');
    char *numbered = text_format("%.*s~%u%s", (int)(dot - twin->name), twin->name, twin->place + 1, dot);
    if (!numbered)
        return SSK_NO_MEMORY;
    free(twin->name);
    twin->name = numbered;
    return SSK_OK;
}

/* Sorts, and returns whether two members have one name. */
static bool sort_by_name(directory *list) {
    bool is_sorted = true, has_twins = false;
    for (size_t i = 1; is_sorted && i < list->count; i++)
        is_sorted = strcmp(list->members[i - 1].name, list->members[i].name) < 0;
    if (is_sorted)
        return false;
    qsort(list->members, list->count, sizeof *list->members, by_name_then_place);
    for (size_t i = 1; !has_twins && i < list->count; i++)
        has_twins = strcmp(list->members[i - 1].name, list->members[i].name) == 0;
    return has_twins;
}

ssk_status directory_sort(directory *list) {
    if (!sort_by_name(list))
        return SSK_OK;
    drop_replaced(list);
    while (sort_by_name(list))
        for (member *each = list->members; each + 1 < list->members + list->count; each++)
            if (strcmp(each->name, each[1].name) == 0)
                TRY(add_number(each));
    return SSK_OK;
}

void directory_free(directory *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->members[i].name);
    free(list->members);
    *list = (directory){0};
}

size_t directory_seek(const directory *list, const char *name) {
    size_t first = 0;
    for (size_t count = list->count; count; count /= 2)
        if (strcmp(list->members[first + count / 2].name, name) < 0)
            first += count-- / 2 + 1;
    return first;
}

const member *directory_find(const directory *list, const char *name) {
    size_t place = directory_seek(list, name);
    return place < list->count && strcmp(list->members[place].name, name) == 0 ? list->members + place : NULL;
}
