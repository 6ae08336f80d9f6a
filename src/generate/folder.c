#include "generate/folder.h"

#include "base/memory.h"
#include "base/options.h"
#include "base/output.h"
#include "base/paths.h"
#include "formats/write.h"
#include "generate/generate.h"

#include <string.h>

enum { TEST_EVERY = 5 };

/* ModelNet has the same names and the same digits, so a generated file ends in a mark. It is made of blanks,
 * since many scripts that read OFF know no comments. */
static const char MARK[] = " \t \t\n";

typedef struct {
    const generated_set *set;
    size_t place;
} set_member;

static int family_of(set_member member) { return (int)(member.place % member.set->families); }

static char *path_of(set_member member) {
    size_t number = member.place / member.set->families + 1;
    char name[GENERATE_NAME_SIZE];
    generate_family_name(family_of(member), name);
    return text_format("%s/%s/%s/%s_%04zu.off", member.set->root, name,
                       number % TEST_EVERY ? "train" : "test", name, number);
}

static ssk_status print_member(set_member member, FILE *stream) {
    shape made = {0};
    ssk_status status = generate_shape(family_of(member),
                                       random_branch(random_seeded(member.set->seed), member.place), &made);
    if (status == SSK_OK) {
        shape_print_off(&made, stream);
        fputs(MARK, stream);
    }
    shape_free(&made);
    return status;
}

/* A file without the mark loses nothing either if it is about to be written again. */
static bool is_generated(const char *start, size_t size, const void *user) {
    if (size >= strlen(MARK) && strcmp(start + size - strlen(MARK), MARK) == 0)
        return true;
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    bool printed = stream && print_member(*(const set_member *)user, stream) == SSK_OK;
    bool same =
        stream && fclose(stream) == 0 && printed && length >= size && memcmp(text, start, size - 1) == 0;
    free(text);
    return same;
}

static ssk_status check_member(set_member member, char *path) {
    return output_check(
        path, &(output_kind){.name = "a generated shape", .recognise = is_generated, .user = &member});
}

static ssk_status write_member(set_member member, char *path) {
    char *slash = strrchr(path, '/');
    *slash = '\0';
    TRY(folder_create(path));
    *slash = '/';
    replacement file;
    TRY(replacement_open(&file, path));
    ssk_status status = print_member(member, file.stream);
    if (status == SSK_OK)
        return replacement_commit(&file, false);
    replacement_discard(&file);
    return status;
}

static ssk_status with_path(set_member member, ssk_status (*action)(set_member, char *)) {
    char *path = path_of(member);
    ssk_status status = path ? action(member, path) : SSK_NO_MEMORY;
    free(path);
    return status;
}

ssk_status generate_folder(const generated_set *set, const ssk_options *options) {
    for (size_t place = 0; path_exists(set->root) && place < set->count; place++) {
        TRY(with_path((set_member){set, place}, check_member));
        TRY(report_progress(options, "checking", place + 1, set->count));
    }
    for (size_t place = 0; place < set->count; place++) {
        TRY(with_path((set_member){set, place}, write_member));
        TRY(report_progress(options, "generating", place + 1, set->count));
    }
    return SSK_OK;
}
