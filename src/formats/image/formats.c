#include "formats/image/formats.h"

#include "base/c_locale.h"
#include "base/file.h"
#include "base/memory.h"
#include "formats/image/image.h"

#include <string.h>
#include <unistd.h>

enum { START_SIZE = 32 };

/* In a signature, '?' stands for any byte and '~' for a zero. */
typedef struct {
    const char *name, *extensions[12], *signatures[7];
    image_codec codec;
    const char *converter; /* for a format that has no decoder */
} format;

static const char imagemagick[] = "convert FILE photo.png";

static const format formats[] = {
    {.name = "PNG", .extensions = {"png"}, .signatures = {"\x89PNG"}, .codec = CODEC_PNG},
    {.name = "JPEG",
     .extensions = {"jpg", "jpeg", "jpe", "jfif"},
     .signatures = {"\xff\xd8\xff"},
     .codec = CODEC_JPEG},
    {.name = "WebP", .extensions = {"webp"}, .signatures = {"RIFF????WEBP"}, .codec = CODEC_WEBP},
    {.name = "HEIF",
     .extensions = {"heic", "heif", "hif", "avif"},
     .signatures = {"????ftyphei", "????ftyphev", "????ftypavi", "????ftypmif1", "????ftypmsf1"},
     .codec = CODEC_HEIF},
    {.name = "JPEG XL",
     .extensions = {"jxl"},
     .signatures = {"\xff\n", "~~~\fJXL "},
     .converter = "djxl FILE photo.png"},
    {.name = "camera raw",
     .extensions = {"dng", "cr2", "cr3", "nef", "nrw", "arw", "orf", "rw2", "raf", "pef", "srw"},
     .signatures = {"II*~????CR", "????ftypcrx ", "FUJIFILMCCD-RAW", "IIRO\b~", "IIU~\x18~"},
     .converter = "darktable-cli FILE photo.jpg"},
    {.name = "TIFF",
     .extensions = {"tif", "tiff"},
     .signatures = {"II*~", "MM~*", "II+~", "MM~+"},
     .converter = imagemagick},
    {.name = "GIF", .extensions = {"gif"}, .signatures = {"GIF87a", "GIF89a"}, .converter = imagemagick},
    {.name = "BMP", .extensions = {"bmp"}, .signatures = {"BM????~~~~??~~?~~~"}, .converter = imagemagick},
};

static const format *format_by_name(const char *path) {
    const char *extension = path_extension(path);
    for (const format *kind = formats; kind < formats + COUNT_OF(formats); kind++)
        for (const char *const *known = kind->extensions; *known; known++)
            if (c_strcasecmp(extension, *known) == 0)
                return kind;
    return NULL;
}

static bool has_signature(const char *start, size_t size, const char *signature) {
    for (size_t i = 0; signature[i]; i++)
        if (i == size || (signature[i] != '?' && start[i] != (signature[i] == '~' ? 0 : signature[i])))
            return false;
    return true;
}

static ssk_status format_by_content(int descriptor, const format **found) {
    char start[START_SIZE];
    ssize_t got = pread(descriptor, start, sizeof start, 0);
    if (got < 0)
        return FAIL_ERRNO("cannot be read");
    for (*found = formats; *found < formats + COUNT_OF(formats); ++*found)
        for (const char *const *signature = (*found)->signatures; *signature; signature++)
            if (has_signature(start, (size_t)got, *signature))
                return SSK_OK;
    if (has_signature(start, (size_t)got, "version https://git-lfs"))
        return FAIL(SSK_DAMAGED, "a Git LFS pointer, not the file itself; run \"git lfs pull\"");
    return FAIL(SSK_DAMAGED, "%s", got ? "not a PNG, JPEG, WebP, HEIC or AVIF image" : "the file is empty");
}

bool image_has_extension(const char *path) { return format_by_name(path) != NULL; }

bool image_has_signature(int descriptor) {
    const format *kind;
    return format_by_content(descriptor, &kind) == SSK_OK;
}

ssk_status image_choose_codec(const char *path, int descriptor, image_codec *codec) {
    const format *kind, *named = format_by_name(path);
    TRY(format_by_content(descriptor, &kind));
    if ((*codec = kind->codec) != CODEC_NONE)
        return SSK_OK;
    /* Most raw files are TIFF inside. */
    kind = named && named->codec == CODEC_NONE ? named : kind;
    return FAIL(SSK_UNSUPPORTED, "the %s format is not supported; convert it to JPEG or PNG, as with \"%s\"",
                kind->name, kind->converter);
}
