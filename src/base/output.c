#include "base/output.h"

#include "base/memory.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_page(const char *start, size_t size, const void *user) {
    (void)user;
    static const char title[] = "<title>Shapeseek results</title>";
    return memmem(start, MIN(size, 1024), title, strlen(title));
}

static bool is_picture(const char *start, size_t size, const void *user) {
    (void)user;
    return size >= 8 && memcmp(start, "\x89PNG\r\n\x1a\n", 8) == 0;
}

/* The JSON header follows its length. Inside a string the quotes would be escaped, so only a key matches. */
static bool header_has_key(const char *start, size_t size, const char *key) {
    uint64_t length;
    if (size <= sizeof length || start[sizeof length] != '{')
        return false;
    memcpy(&length, start, sizeof length);
    return memmem(start + sizeof length, MIN(length, size - sizeof length), key, strlen(key));
}

static bool is_checkpoint(const char *start, size_t size, const void *user) {
    (void)user;
    return header_has_key(start, size, "\"shapeseek.format\":") &&
           header_has_key(start, size, "\"training\":");
}

static bool is_model(const char *start, size_t size, const void *user) {
    return header_has_key(start, size, "\"shapeseek.format\":") && !is_checkpoint(start, size, user);
}

const output_kind output_page = {.name = "a page of results", .recognise = is_page},
                  output_picture = {.name = "a PNG picture", .recognise = is_picture},
                  output_model = {.name = "a Shapeseek model", .recognise = is_model},
                  output_checkpoint = {.name = "a checkpoint", .recognise = is_checkpoint};

ssk_status output_check(const char *path, const output_kind *kind) {
    struct stat facts;
    /* Writing reports what else may be wrong with the path. */
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        return SSK_OK;
    int descriptor;
    size_t size;
    TRY(file_open_regular(path, &descriptor, &size));
    size = MIN(size, OUTPUT_START_SIZE);
    char *start = NEW(char, size + 1);
    ssize_t got = start ? read(descriptor, start, size) : 0;
    ssk_status status = !start ? SSK_NO_MEMORY : got < 0 ? FAIL_ERRNO(path) : SSK_OK;
    if (status == SSK_OK && !kind->recognise(start, (size_t)got, kind->user))
        status =
            FAIL(SSK_INVALID, "%s: would be overwritten, and is not %s; choose another name, or delete it",
                 path, kind->name);
    free(start);
    close(descriptor);
    return status;
}

ssk_status output_claim(const char *path, const output_kind *kind) {
    TRY(output_check(path, kind));
    return file_claim(path);
}
