/* A migration is killed at each of its writes in turn. */
#include "fixture.h"

#include "base/paths.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ENTRIES = 4 };

static char own_path[PATH_MAX]; /* which an emulator can start, unlike /proc/self/exe */
static int writes_left;

/* Half of the last write arrives. */
static ssize_t write_or_die(int descriptor, const void *bytes, size_t size, off_t offset) {
    bool is_last = --writes_left == 0;
    ssize_t written = pwrite(descriptor, bytes, is_last ? size / 2 : size, offset);
    if (is_last)
        raise(SIGKILL);
    return written;
}

static int migrate_until(int writes) {
    sqlite3_vfs *system = sqlite3_vfs_find(NULL);
    writes_left = writes;
    system->xSetSystemCall(system, "pwrite", (sqlite3_syscall_ptr)write_or_die);
    system->xSetSystemCall(system, "pwrite64", (sqlite3_syscall_ptr)write_or_die);
    return ssk_index_forget("index", (const char *[]){"parts/bad.off"}, 1, NULL, &(ssk_changes){0}) != SSK_OK;
}

static int run(char *const *arguments) {
    pid_t child;
    int ending;
    assert_int_equal(posix_spawnp(&child, *arguments, NULL, NULL, arguments, environ), 0);
    assert_int_equal(waitpid(child, &ending, 0), child);
    return ending;
}

/* Returns the format. */
static int search_checked(ssk_results *results) {
    ssk_index *index;
    ssk_index_info info;
    ssk_entries first;
    assert_ok(ssk_index_open("index", &(ssk_options){.threads = 1}, &index));
    assert_ok(ssk_index_check(index));
    assert_ok(ssk_index_inspect(index, &info));
    assert_ok(ssk_index_list(index, NULL, 1, &first));
    assert_ok(ssk_search_query(index, &(ssk_query){.entry = first.entries->id}, 10, results));
    assert_int_equal(results->count, ENTRIES);
    ssk_entries_free(&first);
    ssk_index_close(index);
    return info.format;
}

static void a_kill_at_any_write_loses_nothing(void **state) {
    (void)state;
    char archive[PATH_MAX], number[16];
    ssk_buffer released;
    ssk_results before, after;
    path_print(archive, "%s/tests/index/released/format2.tar.gz", getenv("SOURCE_DIR"));
    assert_int_equal(run((char *[]){"tar", "--no-same-owner", "-xzf", archive, NULL}), 0);
    assert_ok(file_read("index", SIZE_MAX, &released));
    assert_int_equal(search_checked(&before), 2);
    int left_in_format[INDEX_FORMAT + 1] = {0}, journals = 0;
    for (int writes = 1, ending = 1; ending; writes++) {
        snprintf(number, sizeof number, "%d", writes);
        unlink("index-journal");
        assert_ok(file_write("index", released.bytes, released.size, false));
        ending = run((char *[]){own_path, number, NULL});
        assert_true(!ending || WIFSIGNALED(ending));
        journals += path_exists("index-journal");
        left_in_format[search_checked(&after)]++;
        for (size_t i = 0; i < ENTRIES; i++) {
            const ssk_match *old = &before.matches[i], *new = &after.matches[i];
            assert_string_equal(old->path, new->path);
            assert_true(old->score == new->score && old->entry.id == new->entry.id &&
                        old->entry.size == new->entry.size);
        }
        ssk_results_free(&after);
    }
    assert_true(left_in_format[2] > 20 && left_in_format[3] > 1 && journals > 20);
    ssk_results_free(&before);
    free(released.bytes);
}

int main(int count, char **arguments) {
    if (count == 2)
        return migrate_until((int)strtol(arguments[1], NULL, 10));
    if (!realpath(arguments[0], own_path))
        return 1;
    const struct CMUnitTest tests[] = {in_folder(a_kill_at_any_write_loses_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
