/* The writer's lock where, as on NFS, an exclusive lock needs a file that is open for writing. */
#include "fixture.h"

#include "index/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NOBODY = 65534 };

int flock(int descriptor, int operation) {
    if (!(operation & LOCK_EX) || (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY)
        return (int)syscall(SYS_flock, descriptor, operation);
    errno = EBADF;
    return -1;
}

static int give_up(void *user, const char *task, size_t done, size_t total) {
    (void)user, (void)done, (void)total;
    return strcmp(task, "waiting") == 0;
}

/* Root ignores file modes, so it acts as another user. */
static ssk_status take_as_user(writer_lock *lock) {
    uid_t own = geteuid();
    setfsuid(own ? own : NOBODY);
    ssk_status status = lock_take(lock, "index", &(ssk_options){.progress = give_up});
    setfsuid(own);
    return status;
}

static void another_users_lock_is_waited_for_and_then_cleared(void **state) {
    (void)state;
    writer_lock lock = {0};
    int other = open("index-lock", O_RDWR | O_CREAT, 0444);
    assert_int_equal(chmod(".", 0777) || fchmod(other, 0444) || flock(other, LOCK_EX), 0);
    assert_int_equal(take_as_user(&lock), SSK_CANCELLED);
    close(other);
    assert_ok(take_as_user(&lock));
    assert_int_equal(take_as_user(&(writer_lock){0}), SSK_CANCELLED);
    lock_release(&lock);
    assert_int_not_equal(access("index-lock", F_OK), 0);
}

static void whoever_may_write_the_index_may_lock_it(void **state) {
    (void)state;
    writer_lock lock = {0};
    struct stat facts;
    assert_ok(file_write("index", "", 0, false));
    assert_int_equal(chmod("index", 0666), 0);
    assert_ok(lock_take(&lock, "index", &(ssk_options){0}));
    assert_true(stat("index-lock", &facts) == 0 && (facts.st_mode & 0777) == 0666);
    lock_release(&lock);
}

int main(void) {
    const struct CMUnitTest tests[] = {in_folder(another_users_lock_is_waited_for_and_then_cleared),
                                       in_folder(whoever_may_write_the_index_may_lock_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
