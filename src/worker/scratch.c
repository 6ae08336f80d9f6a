#include "worker/scratch.h"

#include "base/memory.h"
#include "base/paths.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_KEPT = 32, ALWAYS_KEPT = 2, KEPT_BYTES = 1 << 30, STAT_BLOCK = 512 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* The most recently used comes first. */
static struct kept_file {
    uint64_t key;
    int descriptor;
} kept[MOST_KEPT];
static size_t kept_count;

/* /tmp is often memory, which serves only where nothing can be written. */
static int create(void) {
    char path[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    path_print(path, "%s/.shapeseek-XXXXXX", folder && *folder ? folder : "/var/tmp");
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return memfd_create("scratch", MFD_CLOEXEC);
    unlink(path);
    return descriptor;
}

static void keep_only(size_t count) {
    while (kept_count > count)
        close(kept[--kept_count].descriptor);
}

static void make_room(void) {
    struct stat facts;
    size_t count = ALWAYS_KEPT - 1;
    for (int64_t room = KEPT_BYTES; count < MIN(kept_count, MOST_KEPT - 1); count++)
        if (fstat(kept[count].descriptor, &facts) != 0 || (room -= facts.st_blocks * STAT_BLOCK) < 0)
            break;
    keep_only(count);
}

static int find_or_create(uint64_t key) {
    size_t place = 0;
    while (place < kept_count && kept[place].key != key)
        place++;
    if (place == kept_count) {
        make_room();
        place = kept_count;
        if ((kept[place] = (struct kept_file){key, create()}).descriptor < 0)
            return -1;
        kept_count++;
    }
    struct kept_file found = kept[place];
    memmove(kept + 1, kept, place * sizeof *kept);
    *kept = found;
    return fcntl(found.descriptor, F_DUPFD_CLOEXEC, 0);
}

static void enter(void) { pthread_mutex_lock(&lock); }
static void leave(void) { pthread_mutex_unlock(&lock); }

int scratch_open(uint64_t key) {
    enter();
    int descriptor = find_or_create(key);
    leave();
    return descriptor;
}

static void leave_files_to_parent(void) {
    keep_only(0);
    leave();
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(enter, leave, leave_files_to_parent);
}

__attribute__((destructor)) static void close_files(void) {
    if (pthread_mutex_trylock(&lock) == 0)
        leave_files_to_parent();
}
