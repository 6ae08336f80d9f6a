#include "import/words_model.h"

#include "base/memory.h"
#include "base/store.h"
#include "import/hub.h"
#include "import/siglip.h"

#include <sys/stat.h>

#define VARIABLE "SHAPESEEK_WORDS_MODEL"

static const size_t MODEL_LIMIT = (size_t)16 << 30;

ssk_status words_model_place(path_text *path) {
    char folder[PATH_MAX];
    if (!user_cache_folder("models", folder))
        return FAIL(SSK_INVALID,
                    "there is no cache for the model, as neither XDG_CACHE_HOME nor HOME is set");
    *path = path_inside(folder, "words.safetensors");
    return folder_create(folder);
}

static ssk_status read_model(const char *path, ssk_buffer *file) {
    TRY(file_read(path, MODEL_LIMIT, file));
    siglip_source source = siglip_source_of(file);
    ssk_status status = error_about(path, siglip_verify(&source));
    if (status != SSK_OK) {
        free(file->bytes);
        *file = (ssk_buffer){0};
    }
    return status;
}

static ssk_status import_folder(const char *folder, const ssk_options *options, ssk_buffer *file) {
    pretrained network;
    ssk_status status = pretrained_open(&network, folder);
    if (status == SSK_OK)
        status = error_about(folder, is_siglip(network.config)
                                         ? convert_siglip(&network, NULL, 0, options, file)
                                         : FAIL(SSK_UNSUPPORTED, "has no " CONFIG_FILE " of a SigLIP"));
    pretrained_close(&network);
    return status;
}

static ssk_status download(const ssk_options *options, ssk_buffer *file) {
    path_text folder;
    ssk_status status = hub_fetch(WORDS_MODEL_NAME, options, &folder);
    if (status != SSK_OK && status != SSK_CANCELLED)
        return FAIL(status,
                    "%s; without a network, copy that model's folder here and run: shapeseek import FOLDER",
                    error_message());
    TRY(status);
    return import_folder(folder.text, options, file);
}

ssk_status words_model_obtain(const ssk_options *options, ssk_buffer *file) {
    const char *chosen = getenv(VARIABLE);
    struct stat facts;
    *file = (ssk_buffer){0};
    if (chosen && *chosen)
        return error_about(VARIABLE, stat(chosen, &facts) == 0 && S_ISDIR(facts.st_mode)
                                         ? import_folder(chosen, options, file)
                                         : read_model(chosen, file));
    /* The cache only saves time: a damaged copy is replaced, and one that cannot be written is done without.
     */
    path_text place;
    ssk_status status = words_model_place(&place);
    bool has_cache = status == SSK_OK;
    if (has_cache)
        status = read_model(place.text, file);
    if (status == SSK_OK || status == SSK_NO_MEMORY)
        return status;
    TRY(download(options, file));
    if (has_cache && file_claim(place.text) == SSK_OK)
        file_write(place.text, file->bytes, file->size, false);
    return SSK_OK;
}
