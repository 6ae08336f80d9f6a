/* In a binary file, a string is an S, its length in four bytes, and its letters. */
#include "formats/scene/fbx_bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STRING_HEAD = 5, LONGEST_NAME = 255, PATTERN_SIZE = 64 };
#define LENGTH(literal) (sizeof(literal) - 1)

typedef struct fbx_name {
    const char *start;
    size_t length;
} fbx_name;

static char *find(const char *from, const char *end, const char *pattern, size_t length) {
    return memmem(from, (size_t)(end - from), pattern, length);
}

static bool is_binary(const char *bytes, size_t size) {
    return size >= LENGTH("Kaydara") && memcmp(bytes, "Kaydara", LENGTH("Kaydara")) == 0;
}

void fbx_expose_visibility(char *bytes, size_t size) {
    /* Its name, its type and its label, which takes up what the type has lost. */
    static const char binary[] = "S\12\0\0\0VisibilityS\12\0\0\0VisibilityS\0\0\0\0";
    static const char changed[] = "S\12\0\0\0VisibilityS\6\0\0\0NumberS\4\0\0\0Show";
    static const char text[] = "\"Visibility\"", number[] = "\"Number\"    ";
    _Static_assert(sizeof binary == sizeof changed && sizeof text == sizeof number, "nothing moves");
    const char *end = bytes + size;
    if (is_binary(bytes, size)) {
        for (char *at = bytes; (at = find(at, end, binary, LENGTH(binary)));)
            memcpy(at, changed, LENGTH(changed));
        return;
    }
    for (char *at = bytes; (at = find(at, end, text, LENGTH(text)));) {
        at += LENGTH(text);
        at += strspn(at, ", \t");
        if (strncmp(at, text, LENGTH(text)) == 0)
            memcpy(at, number, LENGTH(number));
    }
}

/* `at` is where the name ends, in "NAME\0\1Model". */
static fbx_name binary_name(const char *bytes, const char *at) {
    for (size_t length = 0;
         length + LENGTH("\0\1Model") <= LONGEST_NAME && length + STRING_HEAD <= (size_t)(at - bytes);
         length++)
        if (memcmp(at - length - STRING_HEAD, (char[]){'S', (char)(length + LENGTH("\0\1Model")), 0, 0, 0},
                   STRING_HEAD) == 0)
            return (fbx_name){at - length, length};
    return (fbx_name){0};
}

/* `at` is where the class starts, in "Model::NAME", "CLASS". */
static fbx_name text_name(const char *bytes, const char *at) {
    const char *end = memrchr(bytes, '"', (size_t)(at - bytes));
    const char *start = end ? memrchr(bytes, '"', (size_t)(end - bytes)) : NULL;
    if (!start || strncmp(start, "\"Model::", LENGTH("\"Model::")) != 0)
        return (fbx_name){0};
    start += LENGTH("\"Model::");
    return (fbx_name){start, (size_t)(end - start)};
}

static int by_name(const void *first, const void *second) {
    const fbx_name *a = first, *b = second;
    return a->length != b->length ? (a->length > b->length) - (a->length < b->length)
                                  : memcmp(a->start, b->start, a->length);
}

bool fbx_find_models(const char *bytes, size_t size, const char *class_name, fbx_models *found) {
    char pattern[PATTERN_SIZE];
    bool binary = is_binary(bytes, size);
    int length = binary ? snprintf(pattern, sizeof pattern, "%c\1ModelS%c%c%c%c%s", 0,
                                   (int)strlen(class_name), 0, 0, 0, class_name)
                        : snprintf(pattern, sizeof pattern, "\"%s\"", class_name);
    for (const char *at = bytes; (at = find(at, bytes + size, pattern, (size_t)length)); at += length) {
        fbx_name name = binary ? binary_name(bytes, at) : text_name(bytes, at);
        if (!name.start)
            continue;
        if (found->count == found->capacity) {
            fbx_name *more = reallocarray(found->names, found->capacity = 2 * found->count + 16, sizeof name);
            if (!more)
                return false;
            found->names = more;
        }
        found->names[found->count++] = name;
    }
    if (found->count)
        qsort(found->names, found->count, sizeof *found->names, by_name);
    return true;
}

bool fbx_has_model(const fbx_models *models, const char *name) {
    return models->count && bsearch(&(fbx_name){name, strlen(name)}, models->names, models->count,
                                    sizeof *models->names, by_name);
}
