#include "source/stamp.h"

#include "base/memory.h"
#include "formats/plain/rows.h"
#include "formats/traits.h"
#include "source/groups.h"
#include "worker/worker.h"

#include <fcntl.h>
#include <string.h>
#include <sys/vfs.h>

/* ---- Volumes ---- */

/* statfs()'s types. */
enum { FS_FAT = 0x4d44, FS_EXFAT = 0x2011bab0, FS_FUSE = 0x65735546, FS_EXT = 0xef53, FS_ZFS = 0x2fc12fc1 };
static const uint32_t FS_CIFS = 0xff534d42, FS_SMB2 = 0xfe534d42, FS_BTRFS = 0x9123683e;

/* Returns false at the top. */
static bool go_up(char *absolute) {
    char *slash = strrchr(absolute, '/');
    if (!slash || !absolute[1])
        return false;
    slash[slash == absolute] = '\0';
    return true;
}

static bool is_mount_point(const char *real, dev_t device) {
    struct statx facts;
    char above[PATH_MAX];
    struct stat parent;
    if (statx(AT_FDCWD, real, 0, 0, &facts) == 0 && (facts.stx_attributes_mask & STATX_ATTR_MOUNT_ROOT))
        return facts.stx_attributes & STATX_ATTR_MOUNT_ROOT;
    path_print(above, "%s", real);
    return !go_up(above) || stat(above, &parent) != 0 || parent.st_dev != device;
}

/* Other file systems derive their id from a device's number, which changes with the order of plugging in. */
static known_volume look_at_volume(const char *path) {
    char nearest[PATH_MAX], real[PATH_MAX];
    struct stat facts = {0};
    struct statfs system = {0};
    path_print(nearest, "%s%s", *path == '/' ? "" : "./", path);
    while (!realpath(nearest, real) || stat(real, &facts) != 0 || statfs(real, &system) != 0)
        if (!go_up(nearest))
            return (known_volume){.id = 1};
    while (!is_mount_point(real, facts.st_dev) && go_up(real))
        ;
    uint32_t type = (uint32_t)system.f_type;
    uint64_t id = 0;
    if (type == FS_EXT || type == FS_ZFS || type == FS_BTRFS)
        memcpy(&id, &system.f_fsid, sizeof id);
    return (known_volume){.device = facts.st_dev,
                          .id = HASH_OF_NUMBERS(type, id, hash_bytes(real, strlen(real)).low) | 1,
                          .keeps_inodes = type != FS_FAT && type != FS_EXFAT && type != FS_FUSE &&
                                          type != FS_CIFS && type != FS_SMB2};
}

uint64_t volume_of(const char *path) { return look_at_volume(path).id; }

known_volume volume_of_folder(const char *folder, const known_volume *above) {
    return above && !is_mount_point(folder, above->device) ? *above : look_at_volume(folder);
}

/* ---- Stamps ---- */

content_stamp stamp_of_file(const char *path, const struct stat *facts, known_volume *latest) {
    if (!latest->id || latest->device != facts->st_dev)
        *latest = look_at_volume(path);
    return (content_stamp){
        .size = facts->st_size,
        .time = stamp_time(facts),
        .identity =
            HASH_OF_NUMBERS(latest->keeps_inodes ? facts->st_ino : 0, (uint64_t)stamp_change(facts)) | 1,
        .volume = latest->id};
}

/* A member without a checksum may have changed whenever its archive has. */
content_stamp stamp_with_finding(content_stamp file, const finding *found, bool is_member) {
    content_stamp stamp = {.size = found->size, .time = found->time, .volume = file.volume};
    if (is_member && !found->has_checksum)
        stamp.time =
            (int64_t)HASH_OF_NUMBERS((uint64_t)found->time, (uint64_t)file.size, (uint64_t)file.time);
    if (!is_member || !found->has_checksum)
        stamp.identity = (file.identity ^ found->companions) | 1;
    return stamp;
}

ssk_status path_facts(const char *path, struct stat *facts) {
    char file[PATH_MAX];
    size_t length = row_file_length(path);
    return stat(length ? path_print(file, "%.*s", (int)length, path) : path, facts) == 0 ? SSK_OK
                                                                                         : FAIL_ERRNO(path);
}

static ssk_status stamp_plain(const char *path, known_volume *latest, content_stamp *stamp) {
    struct stat facts;
    TRY(path_facts(path, &facts));
    *stamp = stamp_of_file(path, &facts, latest);
    return SSK_OK;
}

static ssk_status add_other_views(const char *path, known_volume *latest, content_stamp *stamp) {
    path_list group;
    content_stamp view;
    ssk_status status = group_list(path, &group);
    for (size_t i = 0; status == SSK_OK && i < group.count; i++)
        if (strcmp(group.paths[i], path) != 0 &&
            (status = stamp_plain(group.paths[i], latest, &view)) == SSK_OK) {
            stamp->size += view.size;
            stamp->time = (int64_t)((uint64_t)stamp->time * 31 + (uint64_t)view.time);
            stamp->identity = HASH_OF_NUMBERS(stamp->identity, view.identity) | 1;
        }
    path_list_free(&group);
    return status;
}

/* The file is looked at first, so that one that changes meanwhile does not seem unchanged later. */
static ssk_status take_stamp(const char *path, const ssk_options *options, content_stamp *stamp) {
    const format_traits *kind = format_of(path);
    size_t length = path_archive_length(path);
    char archive[PATH_MAX];
    known_volume latest = {0};
    finding found;
    ssk_status status =
        stamp_plain(length ? path_print(archive, "%.*s", (int)length, path) : path, &latest, stamp);
    if (length || (kind && kind->list_companions)) {
        TRY(worker_ask(&(worker_task){.job = JOB_STAMP, .path = path, .limits = limits_for(options)}, &found,
                       sizeof found));
        *stamp = stamp_with_finding(*stamp, &found, length);
        return status;
    }
    TRY(status);
    return options && options->views ? add_other_views(path, &latest, stamp) : SSK_OK;
}

ssk_status collection_take_stamp(const char *path, const ssk_options *options, content_stamp *stamp) {
    *stamp = NO_STAMP;
    ssk_status status = take_stamp(path, options, stamp);
    if (status != SSK_OK)
        *stamp = NO_STAMP;
    return status;
}

ssk_status collection_stamp(const char *path, const ssk_options *options, int64_t *size, int64_t *time) {
    content_stamp stamp;
    ssk_status status = collection_take_stamp(path, options, &stamp);
    *size = MAX(stamp.size, 0);
    *time = stamp.time;
    return status;
}
