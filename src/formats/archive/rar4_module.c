/* The one file that knows unarr, which reads RAR 4 and before. libarchive refuses those that are solid or
 * have a comment. */
#include "formats/archive/unpack_module.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unarr.h>
#include <unistd.h>

typedef struct {
    void *mapped;
    size_t mapped_size, left;
    ar_stream *bytes;
    ar_archive *archive;
} rar4;

/* unarr does not say why it fails. */
static ssk_status refuse(unpacking *job, ssk_status status, const char *why) {
    snprintf(job->cause, sizeof job->cause, "%s", why);
    return status;
}

static ssk_status open_reader(unpacking *job, unpack_kind kind) {
    const file_span *place = job->place;
    size_t before = place->start % (size_t)sysconf(_SC_PAGESIZE);
    rar4 *self = job->reader = calloc(1, sizeof *self);
    (void)kind;
    if (!self)
        return refuse(job, SSK_NO_MEMORY, "out of memory");
    self->mapped_size = before + place->size;
    self->mapped = mmap(NULL, self->mapped_size, PROT_READ, MAP_SHARED, place->descriptor,
                        (off_t)(place->start - before));
    if (self->mapped == MAP_FAILED ||
        !(self->bytes = ar_open_memory((char *)self->mapped + before, place->size)))
        return refuse(job, SSK_IO, "cannot be mapped into memory");
    self->archive = ar_open_rar_archive(self->bytes);
    return self->archive ? SSK_OK : refuse(job, SSK_DAMAGED, "its header cannot be read");
}

static ssk_status next_entry(unpacking *job, unpack_entry *entry) {
    rar4 *self = job->reader;
    *entry = (unpack_entry){0};
    if (!ar_parse_entry(self->archive) || !(entry->name = ar_entry_get_name(self->archive)))
        return ar_at_eof(self->archive) ? SSK_OK
                                        : refuse(job, SSK_DAMAGED, "a header is wrong, or encrypted");
    entry->size = self->left = ar_entry_get_size(self->archive);
    entry->time = ar_entry_get_filetime(self->archive) / 10000000;
    entry->is_file = true;
    return SSK_OK;
}

static ssk_status read_content(unpacking *job, void *bytes, size_t most, size_t *got) {
    rar4 *self = job->reader;
    *got = most < self->left ? most : self->left;
    self->left -= *got;
    return !*got || ar_entry_uncompress(self->archive, bytes, *got)
               ? SSK_OK
               : refuse(job, SSK_DAMAGED, "a file is wrong, or encrypted");
}

static void close_reader(unpacking *job) {
    rar4 *self = job->reader;
    if (!self)
        return;
    ar_close_archive(self->archive);
    ar_close(self->bytes);
    if (self->mapped != MAP_FAILED)
        munmap(self->mapped, self->mapped_size);
    free(self);
}

SSK_API const unpack_module ssk_module = {
    .open = open_reader, .next = next_entry, .read = read_content, .close = close_reader};
