/* ShapeNetCore55 as SHREC 2016 and 2017 gave it: CSV files of labels, and a folder for each split and pose.
 */
#include "base/c_locale.h"
#include "base/memory.h"
#include "data/layouts.h"
#include "data/list.h"

#include <string.h>

enum { ID, SYNSET, SUB_SYNSET, SPLIT = 4, COLUMNS };
enum { SPLITS = SPLIT_TEST + 1, MAX_ID = 999999, MAX_SYNSET = 99999999 };

static const char *const split_names[SPLITS] = {"train", "val", "test"};

typedef struct {
    gathering *set;
    char home[PATH_MAX];            /* of the labels */
    char folders[SPLITS][PATH_MAX]; /* "" for a split that is left out */
    path_list files[SPLITS];        /* sorted by id */
} shrec;

/* Cuts the line up. Fields that it lacks are empty. */
static void split_fields(char *line, const char *fields[COLUMNS]) {
    for (int i = 0; i < COLUMNS; i++) {
        char *field = line ? strsep(&line, ",;\t") : NULL;
        fields[i] = field ? (field += strspn(field, "\" ")) : "";
        if (field)
            field[strcspn(field, "\" ")] = '\0';
    }
}

static bool read_header(list_file *list) {
    const char *fields[COLUMNS];
    if (!list_next(list))
        return false;
    split_fields(list->line, fields);
    return c_strcasecmp(fields[ID], "id") == 0 && c_strcasecmp(fields[SYNSET], "synsetId") == 0 &&
           c_strcasecmp(fields[SUB_SYNSET], "subSynsetId") == 0;
}

static ssk_status add_if_labels(const char *path, path_list *tables) {
    list_file list = list_open(path);
    bool labels = read_header(&list);
    list_close(&list);
    return labels ? path_list_add(tables, text_copy(path)) : SSK_OK;
}

static ssk_status find_tables(const char *home, path_list *tables) {
    char path[PATH_MAX];
    TRY(add_if_labels(path_print(path, "%s/all.csv", home), tables));
    if (tables->count)
        return SSK_OK;
    for (int split = 0; split < SPLITS; split++)
        TRY(add_if_labels(path_print(path, "%s/%s.csv", home, split_names[split]), tables));
    return SSK_OK;
}

/* Takes the first pose that has a folder, and never mixes two. */
static void find_folders(shrec *job) {
    static const char *const poses[] = {"_normal", "", "_perturbed"};
    bool found = false;
    for (size_t pose = 0; pose < COUNT_OF(poses) && !found; pose++)
        for (int split = 0; split < SPLITS; split++) {
            char *folder = job->folders[split];
            if (path_is_folder(path_print(folder, "%s/%s%s", job->home, split_names[split], poses[pose])))
                found = true;
            else
                *folder = '\0';
        }
}

/* Of "000123.obj", "model_000123.obj" and "000123_001.png"; -1 for another name. */
static long id_of(const char *path) {
    const char *name = path_name(path);
    name += strncmp(name, "model_", 6) == 0 ? 6 : 0;
    return is_digit(*name) ? strtol(name, NULL, 10) : -1;
}

static int by_id(const void *a, const void *b) {
    long first = id_of(*(char *const *)a), second = id_of(*(char *const *)b);
    return (first > second) - (first < second);
}

static ssk_status list_folders(shrec *job, const ssk_options *options, size_t *total) {
    for (int split = 0; split < SPLITS; split++) {
        path_list *files = job->files + split;
        TRY(collection_list((const char *[]){job->folders[split]}, *job->folders[split] != '\0', options,
                            files));
        if (files->count)
            qsort(files->paths, files->count, sizeof *files->paths, by_id);
        *total += files->count;
    }
    return SSK_OK;
}

/* `split` is that of the table's name, for the rows of 2016, which have none. */
static ssk_status add_row(shrec *job, char *line, dataset_split split) {
    const char *fields[COLUMNS];
    int id, synset, sub_synset;
    split_fields(line, fields);
    if (!*fields[ID] && !*fields[SYNSET])
        return SSK_OK;
    /* They are read as numbers, since a spreadsheet drops their leading zeros. */
    if (!read_whole_number(fields[ID], MAX_ID, &id) ||
        !read_whole_number(fields[SYNSET], MAX_SYNSET, &synset) ||
        !read_whole_number(fields[*fields[SUB_SYNSET] ? SUB_SYNSET : SYNSET], MAX_SYNSET, &sub_synset))
        return FAIL(SSK_DAMAGED, "expected an id of up to 6 digits, and two synsets of up to 8");
    if (*fields[SPLIT] ? !split_from_name(fields[SPLIT], strlen(fields[SPLIT]), &split) : split > SPLIT_TEST)
        return FAIL(SSK_DAMAGED, "expected train, val or test in the fifth column");
    if (!*job->folders[split])
        return SSK_OK;
    dataset *data = job->set->data;
    TRY(path_list_add(&data->ids, text_format("%06d", id)));
    char *const *digits = data->ids.paths + data->ids.count - 1, class[16];
    const path_list *files = job->files + split;
    char *const *found =
        files->count ? bsearch(digits, files->paths, files->count, sizeof *digits, by_id) : NULL;
    /* A missing file is listed too, and reading it says what is wrong. */
    char *path = found ? text_copy(*found) : text_format("%s/%s.obj", job->folders[split], *digits);
    TRY(gathering_add(job->set, path, class, (size_t)snprintf(class, sizeof class, "%08d", synset), split));
    data->entries[data->count - 1].id = *digits;
    data->entries[data->count - 1].grade_class = sub_synset == synset ? -1 : sub_synset;
    return SSK_OK;
}

static ssk_status add_tables(shrec *job, const path_list *tables) {
    ssk_options *options = &job->set->data->options;
    size_t total = 0;
    gathering_recognise(job->set, LAYOUT_SHREC17, SSK_UP_Y);
    TRY(list_folders(job, options, &total));
    if (!total && !options->views) {
        options->views = 1;
        TRY(list_folders(job, options, &total));
    }
    if (!total)
        return FAIL(SSK_UNSUPPORTED,
                    "%s: there are no shapes in a folder such as test_normal beside these labels",
                    tables->paths[0]);
    for (size_t i = 0; i < tables->count; i++) {
        dataset_split split = SPLIT_UNREADABLE;
        split_from_file_name(tables->paths[i], &split);
        list_file list = list_open(tables->paths[i]);
        read_header(&list);
        while (list_next(&list))
            list.status = add_row(job, list.line, split);
        TRY(list_close(&list));
    }
    return SSK_OK;
}

/* Without the labels, the folders of the splits would pass for classes. */
static ssk_status refuse_unlabelled(const gathering *set) {
    char path[PATH_MAX];
    if (set->file || set->kind == DATASET_ANY ||
        (!path_is_folder(path_print(path, "%s/test_normal", set->root)) &&
         !path_is_folder(path_print(path, "%s/test_perturbed", set->root))))
        return SSK_OK;
    return FAIL(SSK_UNSUPPORTED,
                "%s: SHREC's folders need an all.csv that starts with id,synsetId,subSynsetId", set->root);
}

static ssk_status gather(shrec *job, path_list *tables) {
    const gathering *set = job->set;
    const char *name = path_name(set->root);
    dataset_split split;
    path_print(job->home, "%s", set->root);
    TRY(set->file ? add_if_labels(set->file, tables) : find_tables(job->home, tables));
    if (tables->count) {
        find_folders(job);
    } else if (!set->file && split_from_name(name, strcspn(name, "_"), &split)) {
        /* One split's own folder, which is the way to choose the perturbed poses. */
        path_print(job->folders[split], "%s", set->root);
        TRY(find_tables(path_print(job->home, "%.*s", (int)(name - 1 - set->root), set->root), tables));
    }
    return tables->count ? add_tables(job, tables) : refuse_unlabelled(set);
}

ssk_status shrec_gather(gathering *set) {
    shrec job = {.set = set};
    path_list tables = {0};
    ssk_status status = gather(&job, &tables);
    path_list_free(&tables);
    for (int split = 0; split < SPLITS; split++)
        path_list_free(job.files + split);
    return status;
}
