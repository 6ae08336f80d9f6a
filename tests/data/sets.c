#include "sets.h"

void put(const char *path, const char *text) {
    char *folder = path_folder(path);
    expect_ok(folder_create(folder));
    free(folder);
    write_text(path, text);
}

void put_all(const char *folder, const char *names) {
    char path[PATH_MAX];
    for (size_t length; (length = strcspn(names, "|")); names += length + (names[length] == '|'))
        put(path_print(path, "%s/%.*s", folder, (int)length, names),
            "0,0,0,0,0,1\n1,0,0,0,0,1\n0,2,0,0,0,1\n0,0,3,0,0,1\n");
}

static void count_skipped(void *count, const char *message) {
    (void)message;
    ++*(int *)count;
}

void expect_set(const char *path, opening how, const char *entries) {
    static const char *const splits[] = {"train", "val", "test"};
    dataset data;
    char found[2048] = "";
    int skipped = 0;
    how.given.skipped = count_skipped;
    how.given.user = &skipped;
    expect_ok(dataset_open(path, how.kind, &how.given, &data));
    for (const dataset_entry *entry = data.entries; entry < data.entries + data.count; entry++) {
        size_t used = strlen(found);
        snprintf(found + used, sizeof found - used, "%s %s %s;", path_name(entry->path),
                 entry->label < 0 ? "-" : data.classes[entry->label], splits[entry->split]);
        assert_true(*entry->path == '/' && (entry->label < 0) == (data.class_count == 0));
        assert_true(how.layout == LAYOUT_SHREC17 || (!entry->id && entry->grade_class == -1));
    }
    assert_string_equal(found, entries);
    for (size_t i = 1; i < data.class_count; i++)
        assert_true(strcmp(data.classes[i - 1], data.classes[i]) < 0);
    assert_int_equal(data.layout, how.layout);
    assert_int_equal(data.options.up, how.up);
    assert_int_equal(data.options.views, how.views);
    assert_int_equal(skipped, how.skipped);
    dataset_free(&data);
}

void expect_no_set(const char *path, dataset_kind kind, const char *cause) {
    dataset data;
    assert_int_not_equal(dataset_open(path, kind, &(ssk_options){0}, &data), SSK_OK);
    if (!strstr(error_message(), cause))
        fail_msg("wanted \"%s\", got \"%s\"", cause, error_message());
    assert_null(data.entries);
}
