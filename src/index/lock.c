#include "index/lock.h"

#include "base/options.h"
#include "base/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

/* A holder removes the file before letting go, so a lock counts only while its file still has the name. */
static bool has_its_name(const writer_lock *lock) {
    struct stat held, named;
    return fstat(lock->descriptor, &held) == 0 && stat(lock->path, &named) == 0 &&
           held.st_ino == named.st_ino;
}

/* NFS locks a file exclusively only for one who may write to it. A shared lock still shows that another
 * user's file is left over, and it then makes way. */
static bool clear_leftover(const writer_lock *lock) {
    return flock(lock->descriptor, LOCK_SH | LOCK_NB) == 0 &&
           (!has_its_name(lock) || unlink(lock->path) == 0 || errno == ENOENT);
}

static ssk_status try_lock(writer_lock *lock, const char *index, bool *is_busy) {
    struct stat facts;
    lock->descriptor = open(lock->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    /* Whoever may write to the index may then lock it, whatever this user's umask. */
    if (lock->descriptor >= 0 && stat(index, &facts) == 0)
        fchmod(lock->descriptor, (facts.st_mode & 0666) | 0600);
    bool existed = lock->descriptor < 0 && errno == EEXIST;
    if (existed && (lock->descriptor = open(lock->path, O_RDWR | O_CLOEXEC | O_NOFOLLOW)) < 0 &&
        errno == EACCES)
        lock->descriptor = open(lock->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
    if (lock->descriptor < 0)
        return existed && errno == ENOENT ? SSK_OK : FAIL_ERRNO(lock->path);
    bool locked = flock(lock->descriptor, LOCK_EX | LOCK_NB) == 0;
    bool failed = !locked && !(errno == EBADF && clear_leftover(lock));
    *is_busy = failed && (errno == EWOULDBLOCK || errno == EINTR);
    ssk_status status = failed && !*is_busy ? FAIL_ERRNO(lock->path) : SSK_OK;
    if (!(lock->is_held = locked && has_its_name(lock)))
        close(lock->descriptor);
    return status;
}

ssk_status lock_take(writer_lock *lock, const char *index, const ssk_options *options) {
    path_print(lock->path, "%s-lock", index);
    while (!lock->is_held) {
        bool is_busy = false;
        TRY(try_lock(lock, index, &is_busy));
        if (is_busy) {
            TRY(report_progress(options, "waiting", 0, 0));
            nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
        }
    }
    return SSK_OK;
}

void lock_release(writer_lock *lock) {
    if (!lock->is_held)
        return;
    unlink(lock->path);
    close(lock->descriptor);
}
