#include "data/list.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "data/gathering.h"

#include <string.h>
#include <sys/stat.h>

list_file list_open(const char *path) {
    list_file list = {.path = path};
    if ((list.status = input_open(&list.in, path)) == SSK_OK)
        list.status = input_begin_text(&list.in);
    return list;
}

bool list_next(list_file *list) {
    if (list->status != SSK_OK || (list->ended = !input_next_line(&list->in)))
        return false;
    const char *start = list->in.at, *end = start;
    while (!is_line_end(*end))
        end++;
    while (end > start && isblank((unsigned char)end[-1]))
        end--;
    size_t length = (size_t)(end - start);
    if ((list->status = RESERVE(list->line, list->capacity, length + 1)) != SSK_OK)
        return false;
    memcpy(list->line, start, length);
    list->line[length] = '\0';
    return true;
}

ssk_status list_close(list_file *list) {
    if (!list->in.buffer)
        return list->status;
    free(list->line);
    if (list->status != SSK_OK && list->in.line && !list->ended)
        error_set("line %zu: %s", list->in.line, error_message());
    return error_about(list->path, input_close(&list->in, list->status));
}

bool read_whole_number(const char *text, int limit, int *number) {
    char *end;
    long value = strtol(text, &end, 10);
    *number = (int)value;
    return is_digit(*text) && !*end && value <= limit;
}

bool split_from_file_name(const char *path, dataset_split *split) {
    for (const char *word = path_name(path), *end; *word; word = end) {
        for (end = word + 1; c_isalpha((unsigned char)*word) && c_isalpha((unsigned char)*end); end++)
            if (c_islower((unsigned char)end[-1]) && c_isupper((unsigned char)*end))
                break;
        if (split_from_name(word, (size_t)(end - word), split))
            return true;
    }
    return false;
}

ssk_status list_files_in(const char *folder, const char *extension, path_list *files) {
    DIR *stream = opendir(folder);
    ssk_status status = SSK_OK;
    *files = (path_list){0};
    if (!stream)
        return SSK_OK;
    for (struct dirent *entry; status == SSK_OK && (entry = readdir(stream));)
        if (entry->d_name[0] != '.' && c_strcasecmp(path_extension(entry->d_name), extension) == 0 &&
            S_ISREG(folder_entry_type(stream, entry)))
            status = path_list_add(files, text_format("%s/%s", folder, entry->d_name));
    closedir(stream);
    path_list_sort(files, 0);
    if (status != SSK_OK)
        path_list_free(files);
    return status;
}
