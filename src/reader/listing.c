#include "reader/listing.h"

#include "base/memory.h"
#include "formats/traits.h"
#include "reader/identity.h"
#include "reader/members.h"

#include <string.h>

typedef struct {
    finding *findings;
    char *names;
    size_t count, capacity, size, room;
    const member *nested; /* the inner archive that is being listed, if any */
    bool is_costly;
} listing;

static ssk_status add_text(listing *list, const char *text, size_t size) {
    TRY(RESERVE(list->names, list->room, list->size + size));
    memcpy(list->names + list->size, text, size);
    list->size += size;
    return SSK_OK;
}

static ssk_status add_finding(listing *list, const archive *holder, const member *found, finding_kind kind,
                              ssk_status status) {
    if (list->count == MAX_MEMBERS)
        return fail_as_crowded();
    TRY(RESERVE(list->findings, list->capacity, list->count + 1));
    finding *added = list->findings + list->count++;
    *added = member_finding(holder, found);
    added->kind = (int16_t)kind;
    added->status = (int16_t)status;
    if (list->nested) {
        TRY(add_text(list, list->nested->name, strlen(list->nested->name)));
        TRY(add_text(list, "/", 1));
    }
    TRY(add_text(list, found->name, strlen(found->name) + 1));
    return kind == FOUND_UNLISTED ? add_text(list, error_message(), strlen(error_message()) + 1) : SSK_OK;
}

static ssk_status add_file(listing *list, const archive *holder, const member *found, bool is_named) {
    const format_traits *kind = format_of(found->name);
    if (kind && !kind->read)
        return add_finding(list, holder, found, FOUND_UNLISTED, format_refuse(kind));
    bool is_doubtful = !is_named && kind && kind->holds_shape;
    if ((!kind && !is_named) || (is_doubtful && archive_check_member(holder, found) != SSK_OK))
        return SSK_OK;
    return add_finding(list, holder, found,
                       is_doubtful || (kind && kind->list_companions) ? FOUND_UNSURE : FOUND_SHAPE, SSK_OK);
}

static ssk_status list_folder(listing *list, const archive *holder, const char *folder, bool *exists);

static ssk_status list_nested(listing *list, const archive *holder, const member *nested) {
    const archive *inner;
    ssk_status status =
        list->nested ? FAIL(SSK_UNSUPPORTED, "archives are read two deep at most; unpack the outer one")
                     : members_enter(nested, &inner);
    if (status != SSK_OK)
        return add_finding(list, holder, nested, FOUND_UNLISTED, status);
    list->nested = nested;
    status = list_folder(list, inner, "", &(bool){false});
    list->nested = NULL;
    return status;
}

/* `folder` is empty, or ends in a slash. */
static ssk_status list_folder(listing *list, const archive *holder, const char *folder, bool *exists) {
    size_t length = strlen(folder);
    *exists = !length;
    list->is_costly |= !holder->is_zip;
    for (size_t i = directory_seek(&holder->list, folder); i < holder->list.count; i++) {
        const member *each = holder->list.members + i;
        if (strncmp(each->name, folder, length) != 0)
            break;
        *exists = true;
        if (!path_is_litter(each->name + length))
            TRY(path_is_archive(each->name) ? list_nested(list, holder, each)
                                            : add_file(list, holder, each, false));
    }
    return SSK_OK;
}

static ssk_status list_path(listing *list, const char *path) {
    location place;
    bool exists;
    TRY(members_locate(path, &place));
    list->nested = place.nested;
    if (place.found)
        return path_is_archive(place.rest) ? list_nested(list, place.holder, place.found)
                                           : add_file(list, place.holder, place.found, true);
    if (*place.rest)
        memcpy(strchr(place.name, '\0'), "/", sizeof "/");
    TRY(list_folder(list, place.holder, place.rest, &exists));
    return exists ? SSK_OK : fail_as_no_member();
}

/* A listing that is to be kept leaves nothing to be unpacked later. */
static void settle_unsure(const listing *list, const char *path) {
    char whole[PATH_MAX];
    size_t length = path_archive_length(path);
    const char *name = list->names;
    for (finding *each = list->findings; each < list->findings + list->count;
         each++, name += strlen(name) + 1)
        if (each->kind == FOUND_UNSURE)
            *each = identity_examine(
                path_print(whole, "%.*s/%s", (int)(length ? length : strlen(path)), path, name));
        else if (each->kind == FOUND_UNLISTED)
            name += strlen(name) + 1;
}

ssk_status listing_make(const char *path, ssk_buffer parts[WORKER_PARTS]) {
    listing list = {0};
    ssk_status status = list_path(&list, path);
    if (status == SSK_OK && list.is_costly && list.count)
        settle_unsure(&list, path);
    parts[0] = (ssk_buffer){list.findings, list.count * sizeof *list.findings};
    parts[1] = (ssk_buffer){list.names, list.size};
    if (list.is_costly && (parts[2].bytes = NEW(char, 1)))
        parts[2].size = 1;
    return status;
}
