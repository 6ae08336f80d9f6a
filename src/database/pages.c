#include "database/pages.h"

#include "base/file.h"

#include <pthread.h>
#include <string.h>

enum { RESERVE_OFFSET = 20 }; /* in SQLite's header */

/* Follows the system's own file structure in memory, so that all other methods stay the system's. */
typedef struct {
    page_state state;
    const sqlite3_io_methods *plain;
    sqlite3_io_methods methods;
} extension;

static sqlite3_vfs *plain_system, sealing_system;

static extension *extension_of(sqlite3_file *file) {
    return (extension *)((char *)file + sealing_system.szOsFile - sizeof(extension));
}

page_state *pages_state(sqlite3_file *file) { return &extension_of(file)->state; }

/* ---- Checksums ---- */

enum { LANES = 16 };
typedef uint64_t page_word __attribute__((aligned(1), may_alias));
typedef uint64_t four_lanes __attribute__((vector_size(32), aligned(1), may_alias));

/* Fletcher's two sums, in lanes. A first search reads every page of codes, and these keep up with the cache,
 * which a hash does not. */
#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
static void
sum_lanes(const four_lanes *words, uint64_t sums[2][LANES]) {
    four_lanes plain[LANES / 4] = {0}, weighted[LANES / 4] = {0};
    for (size_t first = 0; first < PAGE_BYTES / sizeof *words; first += LANES / 4)
#pragma GCC unroll 4
        for (size_t i = 0; i < LANES / 4; i++)
            weighted[i] += plain[i] += words[first + i];
    memcpy(sums[0], plain, sizeof plain);
    memcpy(sums[1], weighted, sizeof weighted);
}

/* The sums take in the page's offset, in the checksum's place. Returns whether that place was right. */
static bool seal(void *page, sqlite3_int64 offset) {
    page_word *last = (page_word *)((char *)page + PAGE_BYTES - SEAL_BYTES);
    uint64_t found = *last, sums[2][LANES];
    *last = (uint64_t)offset;
    sum_lanes(page, sums);
    return (*last = hash_bytes(sums, sizeof sums).low) == found;
}

/* ---- The file system ---- */

static int read_page(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset) {
    extension *own = extension_of(file);
    int code = own->plain->xRead(file, bytes, size, offset);
    if (code != SQLITE_OK || size != PAGE_BYTES)
        return code;
    if (offset == 0)
        own->state.is_sealed = ((unsigned char *)bytes)[RESERVE_OFFSET] != 0;
    bool verifies =
        own->state.verifying == VERIFY_ALL || (own->state.verifying == VERIFY_ALL_BUT_SCHEMA && offset > 0);
    return own->state.is_sealed && verifies && !seal(bytes, offset) ? SQLITE_CORRUPT : SQLITE_OK;
}

/* The page is sealed in SQLite's cache, from where it may later go into a journal or a backup. */
static int write_page(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
    extension *own = extension_of(file);
    if (size == PAGE_BYTES && (offset ? own->state.seals : ((const char *)bytes)[RESERVE_OFFSET] != 0))
        seal((void *)bytes, offset);
    return own->plain->xWrite(file, bytes, size, offset);
}

static int open_file(sqlite3_vfs *system, const char *name, sqlite3_file *file, int flags, int *granted) {
    (void)system;
    int code = plain_system->xOpen(plain_system, name, file, flags, granted);
    if (code != SQLITE_OK || !(flags & SQLITE_OPEN_MAIN_DB))
        return code;
    extension *own = extension_of(file);
    *own = (extension){.plain = file->pMethods, .methods = *file->pMethods};
    own->methods.iVersion = 2; /* the third maps pages into memory, unread */
    own->methods.xRead = read_page;
    own->methods.xWrite = write_page;
    file->pMethods = &own->methods;
    return SQLITE_OK;
}

static int keep_name(sqlite3_vfs *system, const char *name, int size, char *full) {
    (void)system;
    return snprintf(full, (size_t)size, "%s", name) < size ? SQLITE_OK : SQLITE_CANTOPEN;
}

const char *pages_file_system(void) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!plain_system && (plain_system = sqlite3_vfs_find(NULL))) {
        sealing_system = *plain_system;
        sealing_system.zName = "shapeseek";
        sealing_system.szOsFile = (plain_system->szOsFile + 7) / 8 * 8 + (int)sizeof(extension);
        sealing_system.xOpen = open_file;
        sealing_system.xFullPathname = keep_name;
        sqlite3_vfs_register(&sealing_system, false);
    }
    const char *name = sealing_system.zName;
    pthread_mutex_unlock(&lock);
    return name;
}

/* SQLite may outlive this library in a process. */
__attribute__((destructor)) static void unregister(void) {
    if (plain_system)
        sqlite3_vfs_unregister(&sealing_system);
}
