#include "eval/row_names.h"

#include "base/memory.h"

#include <string.h>

/* Backslashes are another system's slashes. */
static void reverse(char *text) {
    for (char *last = strchr(text, '\0') - 1; text <= last; text++, last--) {
        char first = *text;
        *text = *last == '\\' ? '/' : *last;
        *last = first == '\\' ? '/' : first;
    }
}

ssk_status row_names_add(row_names *names, const char *name) {
    while (*name == '.' && (name[1] == '/' || name[1] == '\\'))
        name += 2;
    char *text = text_format("/%s", name + (*name == '/'));
    if (text)
        reverse(text);
    return path_list_add(&names->reversed, text);
}

ssk_status row_names_sort(row_names *names) {
    names->takers = NEW(const char *, names->reversed.count);
    return names->takers ? path_list_order(&names->reversed, &names->order) : SSK_NO_MEMORY;
}

void row_names_free(row_names *names) {
    path_list_free(&names->reversed);
    free(names->order);
    free(names->takers);
}

size_t common_folder_length(const dataset *data) {
    const char *first = data->entries->path;
    size_t length = strlen(first);
    for (size_t i = 1; i < data->count; i++)
        while (strncmp(first, data->entries[i].path, length) != 0)
            length--;
    while (length && first[--length] != '/')
        continue;
    return length;
}

/* Up to two rows whose reversed names start with the first `length` of `key`, and end there if `is_whole`. */
static size_t find_rows(const row_names *names, const char *key, size_t length, bool is_whole,
                        size_t rows[2]) {
    char *const *reversed = names->reversed.paths;
    size_t low = 0, count = 0;
    for (size_t high = names->reversed.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strncmp(reversed[names->order[middle]], key, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < names->reversed.count && count < 2; low++) {
        const char *name = reversed[names->order[low]];
        if (strncmp(name, key, length) != 0 || (is_whole && name[length]))
            break;
        rows[count++] = names->order[low];
    }
    return count;
}

/* `key` is a reversed path, whose first `inner` bytes lie in the data set's folder. */
static size_t match(const row_names *names, const char *key, size_t inner, size_t rows[2]) {
    size_t count = 0;
    for (size_t length = strlen(key); length && !count; length--) {
        if (key[length - 1] == '/')
            count = find_rows(names, key, length, true, rows);
        if (length == inner && !count)
            count = find_rows(names, key, length, false, rows);
    }
    return count;
}

ssk_status row_names_find(row_names *names, const char *path, size_t folder_length, size_t *row) {
    char key[PATH_MAX];
    size_t rows[2], inner = strlen(path) - folder_length, extension = strlen(path_extension(path));
    reverse((char *)path_print(key, "%s", path));
    size_t count = match(names, key, inner, rows);
    if (!count && extension && *key)
        count = match(names, key + extension + 1, inner - extension - 1, rows);
    *row = count ? *rows : NO_ROW;
    if (count > 1)
        return FAIL(SSK_DAMAGED, "rows %zu and %zu, counted from 0, could both be %s", rows[0], rows[1],
                    path);
    if (count && names->takers[*row])
        return FAIL(SSK_DAMAGED, "row %zu, counted from 0, could be both %s and %s", *row,
                    names->takers[*row], path);
    if (count)
        names->takers[*row] = path;
    return SSK_OK;
}
