/* Importing a pretrained network. */
#include "base/options.h"
#include "base/output.h"
#include "import/convert.h"
#include "import/hub.h"
#include "import/siglip.h"
#include "import/words_model.h"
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

typedef struct {
    const char *source, *output;
    const char *const *overrides;
    size_t override_count;
    ssk_options options;
    bool on_hub;
} request;

static ssk_status import_backbone(const request *job, pretrained *network) {
    if (!job->output)
        return FAIL(SSK_INVALID, "%s: name the model to write with -o; only SigLIP has a place in the cache",
                    job->source);
    neural_model *model = NULL;
    ssk_status status = error_about(
        job->source, convert_pretrained(network, job->overrides, job->override_count, &job->options, &model));
    if (status == SSK_OK &&
        json_object_set_new(model->metadata, "source",
                            job->on_hub ? json_string(job->source) : local_origin(job->source)))
        status = FAIL(SSK_NO_MEMORY, "out of memory");
    if (status == SSK_OK)
        status = model_write(model, &model->weights, NULL, job->output);
    model_release(model);
    return status;
}

static ssk_status import_siglip(const request *job, pretrained *network) {
    path_text cached;
    ssk_buffer file;
    if (!job->output) {
        TRY(words_model_place(&cached));
        TRY(file_claim(cached.text));
    }
    TRY(error_about(job->source,
                    convert_siglip(network, job->overrides, job->override_count, &job->options, &file)));
    ssk_status status = file_write(job->output ? job->output : cached.text, file.bytes, file.size, true);
    free(file.bytes);
    return status;
}

ssk_status ssk_import(const char *source, const char *const *overrides, size_t override_count,
                      const char *output, const ssk_options *given) {
    NOT_NULL(source);
    NONE_NULL(overrides, override_count);
    request job = {source, output, overrides, override_count,
                   .on_hub = access(source, F_OK) != 0 && is_hub_name(source)};
    TRY(options_resolve(given, &job.options));
    if (output)
        TRY(output_claim(output, &output_model));
    path_text snapshot;
    if (job.on_hub)
        TRY(hub_fetch(source, &job.options, &snapshot));
    pretrained network;
    ssk_status status = pretrained_open(&network, job.on_hub ? snapshot.text : source);
    if (status == SSK_OK)
        status = (is_siglip(network.config) ? import_siglip : import_backbone)(&job, &network);
    pretrained_close(&network);
    return status;
}
