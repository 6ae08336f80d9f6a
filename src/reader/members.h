/* The members of archives, by paths such as /prints/pack.zip/boat/hull.stl. Messages do not name the path. */
#ifndef READER_MEMBERS_H
#define READER_MEMBERS_H

#include "formats/origin.h"
#include "reader/archive.h"
#include "worker/protocol.h"

/* Plain files and members alike, each adding to the job's allowances. */
extern const file_origin files_and_members;

/* It holds until another is looked for. */
typedef struct {
    char name[PATH_MAX + 1]; /* in the outer archive, with room for a slash */
    const archive *holder;
    const member *nested; /* the holder, where that lies in the outer archive */
    const char *rest;     /* the part of the name that is in the holder */
    const member *found;  /* NULL where none has that name */
} location;

/* `path` is that of an archive, or of anything in one. */
ssk_status members_locate(const char *path, location *place);
/* Opens a member of the outer archive that was last located. */
ssk_status members_enter(const member *nested, const archive **inner);

finding member_finding(const archive *holder, const member *found);
/* Does not unpack the member. */
ssk_status member_stamp(const char *path, finding *found);
static inline ssk_status fail_as_no_member(void) { return FAIL(SSK_IO, "the archive holds no such file"); }

/* Closes the archives that are kept open from one job to the next. */
void members_forget(void);

#endif
