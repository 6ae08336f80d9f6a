#include "reader/members.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/paths.h"
#include "reader/confine.h"

#include <errno.h>
#include <string.h>

enum { KEPT_ARCHIVES = 8 };

/* The most recently used comes first, and `inner` lies in that one. */
static archive outers[KEPT_ARCHIVES], inner;
static const member *inner_source;

void members_forget(void) {
    archive_close(&inner);
    for (size_t i = 0; i < KEPT_ARCHIVES; i++)
        archive_close(outers + i);
}

static bool is_kept(const archive *kept, uint64_t key) { return kept->is_open && kept->key == key; }

/* Makes the archive the first of those that are kept. */
static ssk_status open_outer(const char *path) {
    struct stat file;
    size_t place = 0;
    if (stat(path, &file) != 0)
        return FAIL(SSK_IO, "%s", c_strerror(errno));
    uint64_t key = HASH_OF_NUMBERS(file.st_dev, file.st_ino, (uint64_t)file.st_size,
                                   (uint64_t)stamp_time(&file), (uint64_t)stamp_change(&file));
    if (is_kept(outers, key))
        return SSK_OK;
    archive_close(&inner);
    while (place + 1 < KEPT_ARCHIVES && !is_kept(outers + place, key))
        place++;
    archive taken = outers[place];
    memmove(outers + 1, outers, place * sizeof *outers);
    *outers = taken;
    if (is_kept(outers, key))
        return SSK_OK;
    archive_close(outers);
    return archive_open_file(path, key, outers);
}

ssk_status members_enter(const member *nested, const archive **entered) {
    *entered = &inner;
    if (inner.is_open && inner_source == nested)
        return SSK_OK;
    archive_close(&inner);
    inner_source = nested;
    return archive_open_inner(outers, nested, &inner);
}

ssk_status members_locate(const char *path, location *place) {
    size_t length = path_archive_length(path);
    length = length ? length : strlen(path);
    TRY(open_outer(path_print(place->name, "%.*s", (int)length, path)));
    place->holder = outers;
    place->nested = NULL;
    place->rest = path_print(place->name, "%s", path + length);
    if (!path_tidy(place->name))
        return fail_as_no_member();
    place->found = directory_find(&outers->list, place->name);
    for (char *slash = place->name; !place->found && !place->nested && (slash = strchr(slash, '/'));
         slash++) {
        *slash = '\0';
        place->nested = path_is_archive(place->name) ? directory_find(&outers->list, place->name) : NULL;
        *slash = '/';
        if (place->nested) {
            TRY(members_enter(place->nested, &place->holder));
            place->rest = slash + 1;
            place->found = directory_find(&inner.list, place->rest);
        }
    }
    return SSK_OK;
}

static ssk_status locate_member(const char *path, location *place) {
    TRY(members_locate(path, place));
    return place->found ? SSK_OK : fail_as_no_member();
}

static ssk_status open_file_or_member(const char *path, byte_stream **opened) {
    location place;
    if (path_archive_length(path)) {
        TRY(locate_member(path, &place));
        return archive_open_member(place.holder, place.found, opened);
    }
    TRY(stream_of_file(path, opened));
    confine_allow((*opened)->size);
    return SSK_OK;
}

const file_origin files_and_members = {.open = open_file_or_member, .allow = confine_allow};

/* A ZIP's checksum sees a change that its time, which counts in steps of two seconds, would miss. */
finding member_finding(const archive *holder, const member *found) {
    return (finding){.size = (int64_t)MIN(found->size, INT64_MAX),
                     .time = (int64_t)((uint64_t)found->time << 32 | found->checksum),
                     .has_checksum = holder->is_zip};
}

ssk_status member_stamp(const char *path, finding *found) {
    location place;
    TRY(locate_member(path, &place));
    *found = member_finding(place.holder, place.found);
    return SSK_OK;
}
