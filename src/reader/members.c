#include "reader/members.h"

#include "base/memory.h"
#include "base/paths.h"
#include "formats/formats.h"
#include "reader/confine.h"
#include "reader/unpack.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Meshes pack about 3 to 20 times, and deflate can reach 1,000. */
enum { MAX_EXPANSION = 250, ANY_EXPANSION_BYTES = 8 << 20, MAX_MEMBER_GIB = 64, MAX_INNER_MIB = 1024 };
enum { KEPT_ARCHIVES = 8 };

/* ---- Open archives ---- */

typedef struct {
    bool is_open;
    zip directory;
    double expansion; /* that its own bytes have been through */
} archive;

/* The most recently used comes first, and `inner` lies in that one. */
static struct outer {
    archive content;
    struct stat file;
} outers[KEPT_ARCHIVES];
static archive inner;
static const zip_member *inner_source;

static void close_archive(archive *unused) {
    if (unused->is_open)
        zip_close(&unused->directory);
    unused->is_open = false;
}

static ssk_status open_archive(span bytes, double expansion, archive *opened) {
    *opened = (archive){.is_open = true, .expansion = expansion};
    ssk_status status = zip_open(bytes, &opened->directory);
    if (status != SSK_OK)
        close_archive(opened);
    return status;
}

void members_forget(void) {
    close_archive(&inner);
    for (size_t i = 0; i < KEPT_ARCHIVES; i++)
        close_archive(&outers[i].content);
}

static bool is_copy_of(const struct outer *kept, const struct stat *file) {
    return kept->content.is_open && kept->file.st_dev == file->st_dev && kept->file.st_ino == file->st_ino &&
           kept->file.st_size == file->st_size &&
           memcmp(&kept->file.st_ctim, &file->st_ctim, sizeof file->st_ctim) == 0;
}

/* Makes the archive the first of those that are kept. */
static ssk_status open_outer(const char *path) {
    struct stat file;
    size_t place = 0, size;
    int descriptor;
    if (stat(path, &file) != 0)
        return FAIL_ERRNO(path);
    if (is_copy_of(outers, &file))
        return SSK_OK;
    close_archive(&inner);
    while (place + 1 < KEPT_ARCHIVES && !is_copy_of(outers + place, &file))
        place++;
    struct outer taken = outers[place];
    memmove(outers + 1, outers, place * sizeof *outers);
    *outers = taken;
    if (is_copy_of(outers, &file))
        return SSK_OK;
    close_archive(&outers->content);
    outers->file = file;
    TRY(file_open_regular(path, &descriptor, &size));
    return open_archive((span){descriptor, 0, size}, 1, &outers->content);
}

static double expansion_of(const archive *holder, const zip_member *member) {
    return holder->expansion * (double)member->size / (double)MAX(member->packed_size, 1);
}

static ssk_status check_unpackable(const archive *holder, const zip_member *member) {
    if (member->flags & ZIP_ENCRYPTED)
        return FAIL(SSK_UNSUPPORTED, "it is encrypted; unpack the archive first");
    if (member->size > (uint64_t)MAX_MEMBER_GIB << 30)
        return FAIL(SSK_UNSUPPORTED, "it unpacks to more than the limit of %d GiB", MAX_MEMBER_GIB);
    if (member->size > ANY_EXPANSION_BYTES && expansion_of(holder, member) > MAX_EXPANSION)
        return FAIL(SSK_UNSUPPORTED, "it unpacks to %.0f times its size, past the limit of %d",
                    expansion_of(holder, member), MAX_EXPANSION);
    return SSK_OK;
}

/* An archive that is merely stored in the outer one is read in place. */
static ssk_status open_inner(const zip_member *member) {
    const archive *holder = &outers->content;
    span bytes = {.size = member->size};
    if (inner.is_open && inner_source == member)
        return SSK_OK;
    close_archive(&inner);
    TRY(check_unpackable(holder, member));
    if (member->method == ZIP_STORED) {
        TRY(zip_packed_bytes(&holder->directory, member, &bytes));
        if ((bytes.descriptor = fcntl(bytes.descriptor, F_DUPFD_CLOEXEC, 0)) < 0)
            return FAIL_ERRNO("cannot be opened");
    } else if (member->size > (uint64_t)MAX_INNER_MIB << 20) {
        return FAIL(SSK_UNSUPPORTED, "a compressed archive inside another is past the limit of %d MiB",
                    MAX_INNER_MIB);
    } else {
        TRY(unpack_open(&holder->directory, member, true, &bytes.descriptor));
    }
    inner_source = member;
    return open_archive(bytes, expansion_of(holder, member), &inner);
}

/* ---- From a path to a member ---- */

typedef struct {
    char name[PATH_MAX + 1]; /* in the outer archive, with room for a slash */
    const archive *holder;
    const char *rest;         /* the part of the name that is in the holder */
    const zip_member *member; /* NULL where none has that name */
} location;

/* The first `length` bytes of the path name the outer archive. */
static ssk_status locate(const char *path, size_t length, location *found) {
    TRY(open_outer(path_print(found->name, "%.*s", (int)length, path)));
    found->holder = &outers->content;
    found->rest = path_print(found->name, "%s", path + length);
    if (!path_tidy(found->name))
        return FAIL(SSK_IO, "the archive holds no such file");
    found->member = zip_find(&found->holder->directory, found->name);
    for (char *slash = found->name; !found->member && (slash = strchr(slash, '/')); slash++) {
        *slash = '\0';
        const zip_member *nested =
            path_has_extension(found->name, "zip") ? zip_find(&found->holder->directory, found->name) : NULL;
        *slash = '/';
        if (nested) {
            TRY(open_inner(nested));
            found->holder = &inner;
            found->rest = slash + 1;
            found->member = zip_find(&inner.directory, found->rest);
            break;
        }
    }
    return SSK_OK;
}

static ssk_status locate_member(const char *path, location *found) {
    TRY(locate(path, path_archive_length(path), found));
    return found->member ? SSK_OK : FAIL(SSK_IO, "the archive holds no such file");
}

static ssk_status open_located(const char *path, bool seekable, int *descriptor, size_t *size) {
    location found;
    TRY(locate_member(path, &found));
    TRY(check_unpackable(found.holder, found.member));
    *size = found.member->size;
    return unpack_open(&found.holder->directory, found.member, seekable, descriptor);
}

ssk_status member_open(const char *path, bool seekable, int *descriptor, size_t *size) {
    return error_about(path, open_located(path, seekable, descriptor, size));
}

/* The checksum sees a change that the time, which counts in steps of two seconds, would miss. */
static void take_stamp(const zip_member *member, finding *found) {
    found->size = (int64_t)MIN(member->size, INT64_MAX);
    found->time = (int64_t)((uint64_t)member->time << 32 | member->checksum);
}

ssk_status member_stamp(const char *path, finding *found) {
    location place;
    TRY(error_about(path, locate_member(path, &place)));
    take_stamp(place.member, found);
    return SSK_OK;
}

/* ---- Listing ---- */

typedef struct {
    finding *findings;
    char *names;
    size_t count, capacity, size, room;
    double unpacked; /* the bytes of inner archives */
} listing;

static ssk_status add_text(listing *list, const char *text, size_t size) {
    TRY(RESERVE(list->names, list->room, list->size + size));
    memcpy(list->names + list->size, text, size);
    list->size += size;
    return SSK_OK;
}

static ssk_status add_finding(listing *list, const archive *holder, const zip_member *member,
                              finding_kind kind, ssk_status status) {
    if (list->count == ZIP_MAX_MEMBERS)
        return FAIL(SSK_UNSUPPORTED, "the archive holds more than the limit of %d files", ZIP_MAX_MEMBERS);
    TRY(RESERVE(list->findings, list->capacity, list->count + 1));
    list->findings[list->count] = (finding){.kind = kind, .status = status};
    take_stamp(member, list->findings + list->count++);
    if (holder == &inner) {
        TRY(add_text(list, inner_source->name, strlen(inner_source->name)));
        TRY(add_text(list, "/", 1));
    }
    TRY(add_text(list, member->name, strlen(member->name) + 1));
    return kind == FOUND_UNLISTED ? add_text(list, error_message(), strlen(error_message()) + 1) : SSK_OK;
}

static ssk_status list_folder(listing *list, const archive *holder, const char *folder, bool *exists);

static ssk_status list_nested(listing *list, const archive *holder, const zip_member *member) {
    bool exists;
    if (holder == &inner)
        return add_finding(list, holder, member, FOUND_UNLISTED,
                           FAIL(SSK_UNSUPPORTED, "archives are read two deep at most; unpack the outer one"));
    ssk_status status = open_inner(member);
    if (status != SSK_OK)
        return add_finding(list, holder, member, FOUND_UNLISTED, status);
    list->unpacked += (double)member->size;
    if (list->unpacked > ANY_EXPANSION_BYTES + MAX_EXPANSION * (double)holder->directory.bytes.size)
        return FAIL(SSK_UNSUPPORTED, "the archives in it unpack to more than the limit of %d times its size",
                    MAX_EXPANSION);
    return list_folder(list, &inner, "", &exists);
}

/* `folder` is empty, or ends in a slash. */
static ssk_status list_folder(listing *list, const archive *holder, const char *folder, bool *exists) {
    const zip *directory = &holder->directory;
    size_t length = strlen(folder);
    *exists = !length;
    for (const zip_member *member = zip_seek(directory, folder);
         member && member < directory->members + directory->count &&
         strncmp(member->name, folder, length) == 0;
         member++) {
        const char *name = member->name;
        *exists = true;
        if (path_is_litter(name + length))
            continue;
        if (path_has_extension(name, "zip"))
            TRY(list_nested(list, holder, member));
        else if (!shape_has_extension(name))
            continue;
        else if (!format_of(name)->holds_shape)
            TRY(add_finding(list, holder, member, FOUND_SHAPE, SSK_OK));
        else if (check_unpackable(holder, member) == SSK_OK)
            TRY(add_finding(list, holder, member, FOUND_DOUBTFUL, SSK_OK));
    }
    return SSK_OK;
}

static ssk_status list_path(listing *list, const char *path) {
    location found;
    bool exists;
    size_t length = path_archive_length(path);
    TRY(locate(path, length ? length : strlen(path), &found));
    if (found.member && *found.rest)
        return path_has_extension(found.rest, "zip")
                   ? list_nested(list, found.holder, found.member)
                   : add_finding(list, found.holder, found.member, FOUND_SHAPE, SSK_OK);
    if (*found.rest)
        memcpy(strchr(found.name, '\0'), "/", sizeof "/");
    TRY(list_folder(list, found.holder, found.rest, &exists));
    return exists ? SSK_OK : FAIL(SSK_IO, "the archive holds no such file");
}

ssk_status members_list(const char *path, ssk_buffer *findings, ssk_buffer *names) {
    listing list = {0};
    ssk_status status = list_path(&list, path);
    *findings = (ssk_buffer){list.findings, list.count * sizeof *list.findings};
    *names = (ssk_buffer){list.names, list.size};
    return status;
}
