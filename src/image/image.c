/* Chooses an image's decoder by its first bytes. */
#include "image/image.h"

#include "base/file.h"
#include "base/memory.h"
#include "image/decode.h"

#include <string.h>
#include <unistd.h>

enum { START_SIZE = 32, MAX_FILE_SIZE = 1 << 30 };

/* In a signature, '?' stands for any byte and '~' for a zero. */
typedef struct {
    const char *name, *extensions[12], *signatures[7];
    ssk_status (*decode)(decoding *job);
    const char *converter; /* for a format that has no decoder */
} format;

static const char imagemagick[] = "convert FILE photo.png";

static const format formats[] = {
    {"PNG", {"png"}, {"\x89PNG"}, decode_png, NULL},
    {"JPEG", {"jpg", "jpeg", "jpe", "jfif"}, {"\xff\xd8\xff"}, decode_jpeg, NULL},
    {"WebP", {"webp"}, {"RIFF????WEBP"}, decode_webp, NULL},
    {"AVIF", {"avif"}, {"????ftypavi", "????ftypmif1????avif"}, NULL, "avifdec FILE photo.png"},
    {"HEIC/HEIF",
     {"heic", "heif", "hif"},
     {"????ftyphei", "????ftyphev", "????ftypmif1", "????ftypmsf1"},
     NULL,
     "heif-convert FILE photo.jpg"},
    {"JPEG XL", {"jxl"}, {"\xff\n", "~~~\fJXL "}, NULL, "djxl FILE photo.png"},
    {"camera raw",
     {"dng", "cr2", "cr3", "nef", "nrw", "arw", "orf", "rw2", "raf", "pef", "srw"},
     {"II*~????CR", "????ftypcrx ", "FUJIFILMCCD-RAW", "IIRO\b~", "IIU~\x18~"},
     NULL,
     "darktable-cli FILE photo.jpg"},
    {"TIFF", {"tif", "tiff"}, {"II*~", "MM~*", "II+~", "MM~+"}, NULL, imagemagick},
    {"GIF", {"gif"}, {"GIF87a", "GIF89a"}, NULL, imagemagick},
    {"BMP", {"bmp"}, {"BM????~~~~??~~?~~~"}, NULL, imagemagick},
};

static const format *format_by_name(const char *path) {
    const char *extension = path_extension(path);
    for (const format *kind = formats; kind < formats + COUNT_OF(formats); kind++)
        for (const char *const *known = kind->extensions; *known; known++)
            if (strcasecmp(extension, *known) == 0)
                return kind;
    return NULL;
}

static bool has_signature(const char *start, size_t size, const char *signature) {
    for (size_t i = 0; signature[i]; i++)
        if (i == size || (signature[i] != '?' && start[i] != (signature[i] == '~' ? 0 : signature[i])))
            return false;
    return true;
}

static ssk_status format_by_content(const char *path, const format **found) {
    int descriptor;
    size_t size;
    char start[START_SIZE];
    TRY(file_open_regular(path, &descriptor, &size));
    ssize_t got = read(descriptor, start, sizeof start);
    ssk_status status = got < 0 ? FAIL_ERRNO(path) : SSK_OK;
    close(descriptor);
    TRY(status);
    for (*found = formats; *found < formats + COUNT_OF(formats); ++*found)
        for (const char *const *signature = (*found)->signatures; *signature; signature++)
            if (has_signature(start, (size_t)got, *signature))
                return SSK_OK;
    if (has_signature(start, (size_t)got, "version https://git-lfs"))
        return FAIL(SSK_DAMAGED, "%s: a Git LFS pointer, not the file itself; run \"git lfs pull\"", path);
    return FAIL(SSK_DAMAGED, "%s: %s", path, got ? "not a PNG, JPEG or WebP image" : "the file is empty");
}

bool image_has_extension(const char *path) { return format_by_name(path) != NULL; }

bool image_is_recognised(const char *path) {
    const format *kind;
    return image_has_extension(path) || format_by_content(path, &kind) == SSK_OK;
}

ssk_status image_read(const char *path, int least_side, image *result) {
    const format *kind, *named = format_by_name(path);
    *result = (image){0};
    TRY(format_by_content(path, &kind));
    if (!kind->decode) {
        /* Most raw files are TIFF inside, and AVIF is HEIF. */
        kind = named && !named->decode ? named : kind;
        return FAIL(SSK_UNSUPPORTED,
                    "%s: the %s format is not supported; convert it to JPEG or PNG, as with \"%s\"", path,
                    kind->name, kind->converter);
    }
    ssk_buffer content;
    TRY(file_read(path, MAX_FILE_SIZE, &content));
    decoding job = {.bytes = content.bytes, .size = content.size, .least_side = least_side};
    ssk_status status = kind->decode(&job);
    free(content.bytes);
    if (status == SSK_OK)
        status = decoding_turn_upright(&job);
    if (status == SSK_OK)
        *result = job.made;
    else
        free(job.made.pixels);
    return error_about(path, status);
}
