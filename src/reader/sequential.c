/* The scratch file holds a summary; then each member that is kept, after a byte that is set once it is whole;
 * then the directory. Every pass over the archive gives a member the same offset there. */
#include "reader/sequential.h"

#include "base/memory.h"
#include "formats/archive/decompress.h"
#include "formats/archive/expansion.h"
#include "formats/traits.h"
#include "reader/channel.h"
#include "reader/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { RAR4_FLAGS_AT = 10, RAR4_IN_PARTS = 1, RAR4_SOLID = 8, RAR4_ENCRYPTED = 0x80 };
enum { TAR_SIGN_AT = 257, START_SIZE = TAR_SIGN_AT + 5 };
/* Of what is neither a shape, a buffer nor an archive. A picture may be named as a query. */
enum { LARGEST_OTHER = 32 << 20, ALL_OTHERS = 256 << 20 };
/* Unpacking is given the time for reading so many times the archive's size. */
enum { WORK_PER_BYTE = 4 };

#ifdef HAVE_UNARR
static const unpack_kind RAR4_UNPACKER = UNPACK_RAR4;
#else
static const unpack_kind RAR4_UNPACKER = UNPACK_SEQUENTIAL;
#endif

typedef struct {
    bool listing_begun, is_listed, unpacking_begun, in_place;
    uint64_t count, directory_at, names_size;
    ssk_status status; /* why it is not listed, or why a member is not whole */
    char cause[256];
} summary;

static compression read_start(file_span bytes, char start[START_SIZE]) {
    size_t size = MIN(bytes.size, START_SIZE);
    memset(start, 0, START_SIZE);
    return span_read(bytes, 0, size, start) == SSK_OK ? compression_of(start, size) : COMPRESSED_NOT;
}

bool is_sequential(file_span bytes) {
    char start[START_SIZE];
    return read_start(bytes, start) || memcmp(start, "7z\xbc\xaf", 4) == 0 ||
           memcmp(start, "Rar!\x1a", 5) == 0 ||
           (memcmp(start + TAR_SIGN_AT, "ustar", 5) == 0 && memcmp(start, "PK\3\4", 4) != 0);
}

/* ---- A pass over the archive ---- */

typedef struct {
    const sequential *archive;
    bool is_compressed, is_solid_rar4, unpacks;
    directory list;
    path_list links; /* for each member by its place: the name of the one that it is a hard link to, or "" */
    uint64_t end, others;
    double total;
    summary *noted;
} pass;

static void note_failure(summary *noted, ssk_status status) {
    if (status != SSK_OK && noted->status == SSK_OK) {
        noted->status = status;
        snprintf(noted->cause, sizeof noted->cause, "%s", error_message());
    }
}

static bool is_worth_keeping(pass *job, const member *found) {
    const char *name = found->name;
    if (found->is_encrypted)
        return false;
    if (shape_has_extension(name) || path_is_archive(name) || path_has_extension(name, "bin glbin glbuf"))
        return true;
    return !format_of(name) && found->size <= LARGEST_OTHER && (job->others += found->size) <= ALL_OTHERS;
}

static ssk_status unpack_member(const pass *job, byte_stream *content, const member *found) {
    uint64_t at = found->offset;
    size_t surplus;
    TRY(stream_copy(content, found->size, job->archive->scratch, &at));
    TRY(stream_read(content, &(char){0}, 1, &surplus));
    if (surplus || at != found->offset + found->size)
        return fail_to_unpack("a file is not of the size that is stated");
    return span_write(job->archive->scratch, found->offset - 1, 1, &(bool){true});
}

static ssk_status take_entry(pass *job, byte_stream *content, const unpack_entry *entry) {
    size_t place = job->list.count;
    member added = {.size = entry->size, .time = (uint32_t)entry->time, .is_encrypted = entry->is_encrypted};
    job->total += (double)entry->size;
    TRY(expansion_check(job->archive->on_disk, MAX_SOLID_EXPANSION, job->total));
    if (entry->is_file)
        TRY(directory_add(&job->list, added, entry->name, strlen(entry->name)));
    if (job->list.count == place)
        return SSK_OK;
    TRY(path_list_add(&job->links, text_copy(entry->same_as ? entry->same_as : "")));
    member *found = job->list.members + place;
    if (entry->same_as)
        return SSK_OK;
    job->noted->in_place &= entry->offset != 0;
    found->packed_size = entry->offset; /* until it is known whether all lie in place */
    if (!is_worth_keeping(job, found))
        return job->unpacks && job->is_solid_rar4 ? stream_drain(content) : SSK_OK;
    found->offset = job->end + 1;
    job->end = found->offset + found->size;
    ssk_status status = job->unpacks ? unpack_member(job, content, found) : SSK_OK;
    note_failure(job->noted, status);
    /* Elsewhere, damage to one member need not spoil the next. */
    return job->is_compressed || job->is_solid_rar4 || status == SSK_IO || status == SSK_NO_MEMORY ? status
                                                                                                   : SSK_OK;
}

/* What follows a tar's last entry is padding, and then the compressor's checksum. */
static ssk_status finish_compressed(pass *job, byte_stream *tar) {
    char block[16 << 10];
    for (size_t got = 1; got; job->total += (double)got) {
        TRY(expansion_check(job->archive->on_disk, MAX_SOLID_EXPANSION, job->total));
        TRY(stream_read(tar, block, sizeof block, &got));
    }
    return SSK_OK;
}

static ssk_status take_entries(pass *job, byte_stream *content) {
    unpack_entry entry;
    for (size_t count = 0; count <= MAX_MEMBERS; count++) {
        TRY(unpacker_next(content, &entry));
        if (!entry.name)
            return job->is_compressed ? finish_compressed(job, content->inner) : SSK_OK;
        TRY(take_entry(job, content, &entry));
    }
    return fail_as_crowded();
}

static ssk_status run_pass(pass *job) {
    char start[START_SIZE];
    byte_stream *content;
    compression kind = read_start(job->archive->bytes, start);
    /* Listing a compressed tar is as much work as unpacking it. */
    job->is_compressed = kind != COMPRESSED_NOT;
    bool is_rar4 = memcmp(start, "Rar!\x1a\x07", 7) == 0;
    if (is_rar4 && (start[RAR4_FLAGS_AT] & RAR4_IN_PARTS))
        return format_refuse(format_of(".001"));
    if (is_rar4 && (start[RAR4_FLAGS_AT] & RAR4_ENCRYPTED))
        return fail_as_encrypted();
    job->is_solid_rar4 = is_rar4 && (start[RAR4_FLAGS_AT] & RAR4_SOLID);
    job->unpacks |= job->is_compressed;
    job->noted->in_place &= !job->unpacks;
    job->end = sizeof(summary);
    TRY(stream_of_span(job->archive->bytes, &content));
    TRY(decompress_push(&content, kind));
    TRY(unpacker_push(&content, is_rar4 ? RAR4_UNPACKER : UNPACK_SEQUENTIAL));
    ssk_status status = take_entries(job, content);
    stream_close(content);
    return status;
}

static void pass_free(pass *job) {
    directory_free(&job->list);
    path_list_free(&job->links);
}

/* ---- The directory ---- */

static void settle_members(pass *job) {
    const directory *list = &job->list;
    for (member *each = list->members; each < list->members + list->count; each++)
        each->offset = job->noted->in_place ? each->packed_size : each->offset;
    for (member *each = list->members; each < list->members + list->count; each++) {
        char *target = job->links.paths[each->place];
        const member *same = *target && path_tidy(target) ? directory_find(list, target) : NULL;
        if (same) {
            each->offset = same->offset;
            each->size = same->size;
            job->total += (double)same->size;
        }
    }
    for (member *each = list->members; each < list->members + list->count; each++)
        each->packed_size =
            (uint64_t)((double)each->size * (double)job->archive->bytes.size / MAX(job->total, 1));
}

static ssk_status write_directory(pass *job) {
    const directory *list = &job->list;
    summary *noted = job->noted;
    TRY(directory_sort(&job->list));
    settle_members(job);
    TRY(expansion_check(job->archive->on_disk, MAX_SOLID_EXPANSION, job->total));
    noted->count = list->count;
    noted->directory_at = noted->in_place ? sizeof *noted : job->end;
    uint64_t names_at = noted->directory_at + list->count * sizeof(member);
    TRY(span_write(job->archive->scratch, noted->directory_at, list->count * sizeof(member), list->members));
    for (size_t i = 0, size; i < list->count; i++, noted->names_size += size) {
        size = strlen(list->members[i].name) + 1;
        TRY(span_write(job->archive->scratch, names_at + noted->names_size, size, list->members[i].name));
    }
    return SSK_OK;
}

static ssk_status read_directory(file_span scratch, const summary *noted, directory *list) {
    uint8_t *names;
    size_t size = noted->count * sizeof(member);
    TRY(RESERVE(list->members, list->capacity, noted->count));
    TRY(span_read(scratch, noted->directory_at, size, list->members));
    TRY(span_load(scratch, noted->directory_at + size, noted->names_size, &names));
    for (const char *name = (char *)names;
         list->count < noted->count && (list->members[list->count].name = text_copy(name));
         name += strlen(name) + 1)
        list->count++;
    free(names);
    return list->count == noted->count ? SSK_OK : SSK_NO_MEMORY;
}

/* ---- Taking turns ---- */

static void list_archive(const sequential *archive, summary *noted) {
    pass job = {.archive = archive, .noted = noted};
    noted->in_place = true;
    ssk_status status = run_pass(&job);
    if (status == SSK_OK)
        status = write_directory(&job);
    note_failure(noted, status);
    noted->is_listed = status == SSK_OK;
    noted->unpacking_begun = job.unpacks;
    if (status != SSK_OK)
        (void)!ftruncate(archive->scratch, sizeof *noted);
    pass_free(&job);
}

static void unpack_archive(const sequential *archive, summary *noted) {
    pass job = {.archive = archive, .noted = noted, .unpacks = true};
    note_failure(noted, run_pass(&job));
    pass_free(&job);
}

static file_span scratch_of(const sequential *archive) {
    return (file_span){.descriptor = archive->scratch, .size = INT64_MAX};
}

/* A step is marked before it is begun, so that one that kills its worker is not tried for every member. */
static ssk_status step_once(const sequential *archive, bool for_content, summary *noted) {
    bool *begun = for_content ? &noted->unpacking_begun : &noted->listing_begun;
    if (pread(archive->scratch, noted, sizeof *noted, 0) != sizeof *noted)
        *noted = (summary){0};
    if (*begun)
        return SSK_OK;
    *begun = true;
    TRY(span_write(archive->scratch, 0, sizeof *noted, noted));
    (for_content ? unpack_archive : list_archive)(archive, noted);
    return span_write(archive->scratch, 0, sizeof *noted, noted);
}

/* The lock is the process's, and so goes with a worker that dies. */
static ssk_status take_turn(const sequential *archive, bool for_content, summary *noted) {
    confine_allow(WORK_PER_BYTE * archive->bytes.size);
    if (TEMP_FAILURE_RETRY(fcntl(archive->scratch, F_SETLKW, &(struct flock){.l_type = F_WRLCK})) != 0)
        return FAIL_ERRNO("cannot lock a temporary file");
    confine_files(false);
    ssk_status status = step_once(archive, for_content, noted);
    confine_files(true);
    fcntl(archive->scratch, F_SETLK, &(struct flock){.l_type = F_UNLCK});
    return status;
}

static ssk_status fail_as_noted(const summary *noted) {
    return noted->status != SSK_OK
               ? FAIL(noted->status, "%s", noted->cause)
               : FAIL(SSK_IO, "the archive's reader crashed, or passed a limit on time or memory");
}

ssk_status sequential_open(file_span bytes, footprint on_disk, uint64_t key, sequential *archive,
                           directory *list) {
    summary noted;
    *archive = (sequential){
        .bytes = bytes, .on_disk = on_disk, .scratch = channel_ask_for_scratch(key, confine_opened())};
    *list = (directory){0};
    if (archive->scratch < 0)
        return FAIL(SSK_IO, "cannot make a temporary file to unpack it to");
    TRY(take_turn(archive, false, &noted));
    archive->in_place = noted.in_place;
    return noted.is_listed ? read_directory(scratch_of(archive), &noted, list) : fail_as_noted(&noted);
}

void sequential_close(sequential *archive) {
    if (archive->scratch >= 0)
        close(archive->scratch);
}

static bool is_whole(const sequential *archive, const member *wanted) {
    char mark = 0;
    return pread(archive->scratch, &mark, 1, (off_t)wanted->offset - 1) == 1 && mark;
}

ssk_status sequential_content(const sequential *archive, const member *wanted, file_span *content) {
    summary noted;
    if (wanted->is_encrypted)
        return fail_as_encrypted();
    const format_traits *kind = format_of(wanted->name);
    if (kind && !kind->read)
        return format_refuse(kind);
    if (!wanted->offset)
        return FAIL(SSK_UNSUPPORTED, "this file is not read inside such an archive; unpack it first");
    if (archive->in_place)
        return span_within(archive->bytes, wanted->offset, wanted->size, content);
    if (!is_whole(archive, wanted)) {
        TRY(take_turn(archive, true, &noted));
        if (!is_whole(archive, wanted))
            return fail_as_noted(&noted);
    }
    return span_within(scratch_of(archive), wanted->offset, wanted->size, content);
}
