/* Checksums on SQLite's pages. They cover whatever is read: rows, keys and the trees that lead to them.
 *
 * A file is sealed if its header reserves SEAL_BYTES at the end of each page, where the checksum then lies.
 * Reading a page whose checksum is wrong gives SQLITE_CORRUPT. Other programs can read such a file. */
#ifndef DATABASE_PAGES_H
#define DATABASE_PAGES_H

#include <sqlite3.h>
#include <stdbool.h>

enum { PAGE_BYTES = 65536, SEAL_BYTES = 8 };

typedef enum { VERIFY_ALL, VERIFY_ALL_BUT_SCHEMA, VERIFY_NONE } page_verifying;

typedef struct {
    page_verifying verifying;
    bool is_sealed; /* as the first page said when it was last read */
    /* Whether written pages get checksums. It is off while pages pass that may be of an unsealed file, as in
     * the rollback of a killed migration. The first page speaks for itself. */
    bool seals;
} page_state;

/* The name of the SQLite file system that does this, or NULL for want of memory. It resolves no links. */
const char *pages_file_system(void);
/* Of a database file that was opened through it. */
page_state *pages_state(sqlite3_file *file);

#endif
