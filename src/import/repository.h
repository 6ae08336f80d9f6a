/* One revision of a repository on the hub, and its copy in the cache:
 *
 *   models--OWNER--NAME/blobs/HASH              a file's content
 *                       snapshots/COMMIT/FILE   a link to a blob, or the content itself where links are not
 * used .no_exist/COMMIT/FILE   the commit has no such file refs/REVISION           a branch's or tag's commit
 *   .locks/models--OWNER--NAME/HASH.lock        held while that blob is downloaded */
#ifndef IMPORT_REPOSITORY_H
#define IMPORT_REPOSITORY_H

#include "import/environment.h"
#include "import/transfer.h"

enum { HUB_NAME_SIZE = 200 };

typedef struct {
    char name[HUB_NAME_SIZE], revision[HUB_NAME_SIZE];
    const ssk_options *options;
    hub_environment environment;
    path_text folder;
    const transfer_module *module; /* NULL when only the cache is used */
    char commit[SHA1_DIGITS + 1]; /* "" until the first file is found; later ones come from the same commit */
    bool unreachable;             /* the latest failure was the network's or the server's */
    bool token_refused;           /* the hub answered only without it */
} repository;

/* Whether `text` is a safe relative path of letters, digits and "._+-", with at most so many slashes. */
bool is_plain_path(const char *text, int slashes);

/* Each starts the repository afresh, given its name, revision, options and environment. */
ssk_status repository_use_hub(repository *repo);
ssk_status repository_use_cache(repository *repo);

ssk_status repository_has(repository *repo, const char *file, bool *exists);
/* Puts the file into the snapshot. With `exists`, it may be one that the commit is known to lack. */
ssk_status repository_fetch(repository *repo, const char *file, bool *exists);
/* Lets the revision stand for this commit when the hub is out of reach. */
ssk_status repository_remember(const repository *repo);
path_text repository_snapshot(const repository *repo);

#endif
