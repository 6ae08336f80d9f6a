#include "eval/listing.h"

#include "base/memory.h"
#include "base/output.h"

#include <string.h>
#include <unistd.h>

/* SHREC's id, or else the file's name without its extension. */
static char *name_in_list(const dataset_entry *entry) {
    if (entry->id)
        return text_copy(entry->id);
    const char *name = basename(entry->path), *extension = path_extension(name);
    return text_format("%.*s", (int)(*extension ? (size_t)(extension - name - 1) : strlen(name)), name);
}

static ssk_status name_shapes(const test_part *shapes, result_lists *lists) {
    if (!(lists->names = NEW(char *, lists->count)))
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < lists->count; i++)
        if (!(lists->names[i] = name_in_list(shapes->entries[i])))
            return SSK_NO_MEMORY;
    return SSK_OK;
}

static int by_name(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static ssk_status require_distinct(char **names, size_t count) {
    qsort(names, count, sizeof *names, by_name);
    for (size_t i = 1; i < count; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            return FAIL(SSK_UNSUPPORTED, "result lists need a name for each shape, but two are called '%s'",
                        names[i]);
    return SSK_OK;
}

/* A list starts with its query's name, which is also its own. */
static bool is_result_list(const char *start, size_t size, const void *path) {
    const char *name = path_name(path);
    size_t length = strlen(name);
    return size > length && memcmp(start, name, length) == 0 && start[length] == '\n' &&
           start[size - 1] == '\n' && strlen(start) == size;
}

static ssk_status check_old_lists(const result_lists *named, const char *folder) {
    for (size_t i = 0; i < named->count; i++) {
        char *path = text_format("%s/%s", folder, named->names[i]);
        output_kind kind = {.name = "a result list", .recognise = is_result_list, .user = path};
        ssk_status status = path ? output_check(path, &kind) : SSK_NO_MEMORY;
        free(path);
        TRY(status);
    }
    return SSK_OK;
}

ssk_status listing_check(const test_set *tests, const char *folder) {
    if (!tests->protocol->lists)
        return FAIL(SSK_INVALID, "the protocol %s has no result lists; shrec17 and mcb do",
                    tests->protocol->name);
    result_lists named = {.count = tests->shapes.count};
    ssk_status status = name_shapes(&tests->shapes, &named);
    if (status == SSK_OK)
        status = require_distinct(named.names, named.count);
    if (status == SSK_OK)
        status = check_old_lists(&named, folder);
    listing_free(&named);
    TRY(status);
    TRY(folder_create(folder));
    return access(folder, W_OK) == 0 ? SSK_OK : FAIL_ERRNO(folder);
}

/* A model of other classes would cut the lists at random. */
static bool knows_classes(const neural_model *model, const dataset *data) {
    for (size_t i = 0; i < data->class_count; i++) {
        int known = 0;
        while (known < model->class_count && !same_class_name(model->classes[known], data->classes[i]))
            known++;
        if (known == model->class_count)
            return false;
    }
    return true;
}

static ssk_status choose_cut(const test_set *tests, result_lists *lists) {
    const test_part *shapes = &tests->shapes;
    if (!tests->encoder || !knows_classes(tests->encoder->model, &shapes->data)) {
        lists->length = MIN(MAX(divide_up(shapes->count, shapes->data.class_count), 1), LONGEST_LIST);
        return SSK_OK;
    }
    lists->length = LONGEST_LIST;
    if (!(lists->predicted = NEW(int, shapes->count)))
        return SSK_NO_MEMORY;
    return model_classify(tests->encoder->model, shapes->descriptors, shapes->count, lists->predicted);
}

ssk_status listing_create(const test_set *tests, const char *folder, result_lists *lists) {
    *lists = (result_lists){.count = tests->shapes.count,
                            .labels = tests->shapes.labels,
                            .subclasses = NEW(int, tests->shapes.count),
                            .folder = folder};
    if (!lists->subclasses)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < lists->count; i++)
        lists->subclasses[i] = tests->shapes.entries[i]->grade_class;
    TRY(choose_cut(tests, lists));
    return folder ? name_shapes(&tests->shapes, lists) : SSK_OK;
}

void listing_free(result_lists *lists) {
    for (size_t i = 0; lists->names && i < lists->count; i++)
        free(lists->names[i]);
    free(lists->names);
    free(lists->subclasses);
    free(lists->predicted);
}
