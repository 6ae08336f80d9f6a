/* Importing a pretrained network. */
#include "base/options.h"
#include "base/output.h"
#include "import/convert.h"
#include "import/hub.h"
#include "shapeseek/models.h"

#include <string.h>
#include <unistd.h>

/* The last component alone: a model that is handed on should not reveal its maker's folders. */
static json_t *local_origin(const char *path) {
    size_t end = strlen(path);
    while (end && path[end - 1] == '/')
        end--;
    const char *slash = memrchr(path, '/', end), *start = slash ? slash + 1 : path;
    json_t *name = json_stringn(start, (size_t)(path + end - start));
    return name ? name : json_string("");
}

ssk_status ssk_import(const char *source, const char *const *overrides, size_t override_count,
                      const char *output, const ssk_options *given) {
    NOT_NULL(source, output);
    NONE_NULL(overrides, override_count);
    ssk_options options;
    TRY(options_resolve(given, &options));
    TRY(output_claim(output, &output_model));
    bool on_hub = access(source, F_OK) != 0 && is_hub_name(source);
    path_text snapshot;
    if (on_hub)
        TRY(hub_fetch(source, &options, &snapshot));
    pretrained network;
    neural_model *model = NULL;
    ssk_status status = pretrained_open(&network, on_hub ? snapshot.text : source);
    if (status == SSK_OK)
        status =
            error_about(source, convert_pretrained(&network, overrides, override_count, &options, &model));
    pretrained_close(&network);
    if (status == SSK_OK &&
        json_object_set_new(model->metadata, "source", on_hub ? json_string(source) : local_origin(source)))
        status = FAIL(SSK_NO_MEMORY, "out of memory");
    if (status == SSK_OK)
        status = model_write(model, &model->weights, NULL, output);
    model_release(model);
    return status;
}
