#include "eval/listing.h"

#include "base/memory.h"
#include "encode/describe.h"

#include <string.h>
#include <unistd.h>

/* SHREC's id, or else the file's name without its extension. */
static char *name_in_list(const dataset_entry *entry) {
    if (entry->id)
        return text_copy(entry->id);
    const char *name = basename(entry->path), *extension = path_extension(name);
    return text_format("%.*s", (int)(*extension ? (size_t)(extension - name - 1) : strlen(name)), name);
}

static ssk_status name_shapes(const exam_part *shapes, result_lists *lists) {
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

ssk_status listing_check(const exam *e, const char *folder) {
    if (!e->protocol->lists)
        return FAIL(SSK_INVALID, "the protocol %s has no result lists; shrec17 and mcb do",
                    e->protocol->name);
    result_lists named = {.count = e->shapes.count};
    ssk_status status = name_shapes(&e->shapes, &named);
    if (status == SSK_OK)
        status = require_distinct(named.names, named.count);
    listing_free(&named);
    TRY(status);
    TRY(folder_create(folder));
    return access(folder, W_OK) == 0 ? SSK_OK : FAIL_ERRNO(folder);
}

/* A model of other classes would cut the lists at random. */
static bool knows_classes(const ssk_model *model, const dataset *data) {
    for (size_t i = 0; i < data->class_count; i++) {
        int known = 0;
        while (known < model->class_count && !same_class_name(model->classes[known], data->classes[i]))
            known++;
        if (known == model->class_count)
            return false;
    }
    return true;
}

static ssk_status choose_cut(const exam *e, result_lists *lists) {
    const exam_part *shapes = &e->shapes;
    if (!knows_classes(e->model, &shapes->data)) {
        lists->length = MIN(MAX(divide_up(shapes->count, shapes->data.class_count), 1), LONGEST_LIST);
        return SSK_OK;
    }
    lists->length = LONGEST_LIST;
    if (!(lists->predicted = NEW(int, shapes->count)))
        return SSK_NO_MEMORY;
    return model_classify(e->model, shapes->descriptors, shapes->count, lists->predicted);
}

ssk_status listing_create(const exam *e, const char *folder, result_lists *lists) {
    *lists = (result_lists){.count = e->shapes.count,
                            .labels = e->shapes.labels,
                            .subclasses = NEW(int, e->shapes.count),
                            .folder = folder};
    if (!lists->subclasses)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < lists->count; i++)
        lists->subclasses[i] = e->shapes.entries[i]->grade_class;
    TRY(choose_cut(e, lists));
    return folder ? name_shapes(&e->shapes, lists) : SSK_OK;
}

void listing_free(result_lists *lists) {
    for (size_t i = 0; lists->names && i < lists->count; i++)
        free(lists->names[i]);
    free(lists->names);
    free(lists->subclasses);
    free(lists->predicted);
}
