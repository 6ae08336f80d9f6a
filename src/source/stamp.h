/* What tells, without reading a shape, that it may have changed. */
#ifndef SOURCE_STAMP_H
#define SOURCE_STAMP_H

#include "base/paths.h"

typedef struct {
    /* For a plain file, its size and its time in nanoseconds, which a faithful copy keeps. For a member of an
     * archive, or a shape of several files, `time` is only good for comparing. */
    int64_t size, time;
    /* Differs in a copy, and so between two files that swap names. 0 only for a member of a ZIP, whose time
     * includes its checksum. */
    uint64_t identity;
    uint64_t volume; /* where it lies; no sign of a change */
} content_stamp;

#define NO_STAMP ((content_stamp){.size = -1})

/* The file system and the mount point of the path or, if it is gone, of its nearest folder that exists. It is
 * the same after a restart, and never 0. */
uint64_t volume_of(const char *path);

/* What is known of the file system that was last met. Starts as zeros. */
typedef struct {
    dev_t device;
    uint64_t id;
    bool keeps_inodes;
} known_volume;

/* `above` is that of the folder that holds this one, or NULL. */
known_volume volume_of_folder(const char *folder, const known_volume *above);

/* `latest` saves looking again for the next file of the same folder. */
content_stamp stamp_of_file(const char *path, const struct stat *facts, known_volume *latest);
struct finding;
/* Adds what a worker has found. `file` is the stamp of the file on the disk: for a member, its archive. */
content_stamp stamp_with_finding(content_stamp file, const struct finding *found, bool is_member);

/* Of a listed shape or photo. `options` may be NULL. */
ssk_status collection_take_stamp(const char *path, const ssk_options *options, content_stamp *stamp);
/* Only its first two numbers. */
ssk_status collection_stamp(const char *path, const ssk_options *options, int64_t *size, int64_t *time);

/* For a row of an HDF5 file, the facts are the file's. */
ssk_status path_facts(const char *path, struct stat *facts);

#endif
