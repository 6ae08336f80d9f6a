/* The Princeton Shape Benchmark: .cla files of classes, and model I as db/<I / 100>/mI/mI.off. */
#include "base/c_locale.h"
#include "base/memory.h"
#include "data/layouts.h"
#include "data/list.h"

#include <string.h>

typedef struct {
    list_file list;
    char *rest; /* of the line */
} words;

/* Valid until the next call; "" at the end. */
static const char *next_word(words *text) {
    while (!text->rest || !*(text->rest += strspn(text->rest, " \t"))) {
        text->rest = NULL;
        if (text->list.ended || !list_next(&text->list))
            return "";
        text->rest = text->list.line;
    }
    return strsep(&text->rest, " \t");
}

static ssk_status next_number(words *text, const char *what, int *number) {
    const char *word = next_word(text);
    if (read_whole_number(word, INT_MAX, number))
        return SSK_OK;
    return FAIL(SSK_DAMAGED, "expected %s%s", what, *word ? "" : ", but the file is cut short");
}

static ssk_status add_class(gathering *set, words *text, const char *home, dataset_split split) {
    char name[PATH_MAX];
    int count, id;
    path_print(name, "%s", next_word(text));
    next_word(text); /* the parent */
    TRY(next_number(text, "a class's name, parent and count", &count));
    while (count--) {
        TRY(next_number(text, "a model's number", &id));
        TRY(gathering_add(set, text_format("%s/db/%d/m%d/m%d.off", home, id / 100, id, id), name,
                          strlen(name), split));
    }
    return SSK_OK;
}

static ssk_status add_classes(gathering *set, words *text, const char *home, dataset_split split) {
    int classes, models;
    size_t before = set->data->count;
    if (c_strcasecmp(next_word(text), "PSB") != 0 || !*next_word(text))
        return FAIL(SSK_DAMAGED, "expected \"PSB 1\"");
    TRY(next_number(text, "the number of classes", &classes));
    TRY(next_number(text, "the number of models", &models));
    while (classes--)
        TRY(add_class(set, text, home, split));
    if (*next_word(text))
        return input_surplus();
    if (set->data->count - before != (size_t)models)
        return FAIL(SSK_DAMAGED, "it lists %zu models, but its header announces %d",
                    set->data->count - before, models);
    return SSK_OK;
}

static dataset_split split_of(const char *path) {
    dataset_split split = SPLIT_TRAIN;
    split_from_file_name(path, &split);
    return split;
}

static ssk_status add_file(gathering *set, const char *path, const char *home) {
    words text = {list_open(path), NULL};
    gathering_recognise(set, LAYOUT_PSB, set->data->options.up);
    if (text.list.status == SSK_OK)
        text.list.status = add_classes(set, &text, home, split_of(path));
    return list_close(&text.list);
}

/* The benchmark keeps its .cla files in classification/v1/NAME. */
static ssk_status add_named_file(gathering *set) {
    char home[PATH_MAX], db[PATH_MAX];
    path_print(home, "%s", set->root);
    for (int up = 0; up <= 3 && *home; up++, *strrchr(home, '/') = '\0')
        if (path_is_folder(path_print(db, "%s/db", home)))
            return add_file(set, set->file, home);
    return FAIL(SSK_UNSUPPORTED, "%s: there is no db folder beside it, or up to three folders above",
                set->file);
}

ssk_status princeton_gather(gathering *set) {
    char folder[PATH_MAX];
    if (set->file)
        return c_strcasecmp(path_extension(set->file), "cla") == 0 ? add_named_file(set) : SSK_OK;
    if (set->data->options.views || !path_is_folder(path_print(folder, "%s/db", set->root)))
        return SSK_OK;
    path_list files;
    TRY(list_files_in(path_print(folder, "%s/classification/v1/base", set->root), "cla", &files));
    if (!files.count)
        TRY(list_files_in(set->root, "cla", &files));
    ssk_status status = SSK_OK;
    for (dataset_split split = SPLIT_TRAIN; split <= SPLIT_TEST; split++)
        for (size_t i = 0; status == SSK_OK && i < files.count; i++)
            if (split_of(files.paths[i]) == split)
                status = add_file(set, files.paths[i], set->root);
    path_list_free(&files);
    return status;
}
