#include "import/pretrained.h"

#include "import/files.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

/* A link that leads nowhere counts, so that it is reported and not passed over. */
static bool is_present(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

static ssk_status read_if_present(const char *path, json_t **object) {
    return is_present(path) ? file_read_object(path, object) : SSK_OK;
}

ssk_status shards_list(const char *index, json_t **shards) {
    json_t *content = NULL, *file;
    ssk_status status = file_read_object(index, &content);
    json_t *map = json_object_get(content, "weight_map");
    if (status == SSK_OK && (json_object_size(map) == 0 || json_object_size(map) > SAFETENSORS_MAX_TENSORS))
        status = FAIL(SSK_DAMAGED, "%s: weight_map must list from 1 to %d tensors", index,
                      SAFETENSORS_MAX_TENSORS);
    *shards = json_object();
    const char *tensor;
    json_object_foreach(map, tensor, file) {
        const char *name = json_string_value(file);
        if (status != SSK_OK)
            break;
        if (!name || strchr(name, '/') || !is_safetensors_name(name))
            status = FAIL(SSK_DAMAGED, "%s: the shard of tensor %.100s is not a .safetensors file beside it",
                          index, tensor);
        else if (json_object_set_new(*shards, name, json_true()))
            status = FAIL(SSK_NO_MEMORY, "out of memory");
    }
    json_decref(content);
    return status;
}

static ssk_status add_weights(pretrained *network, const char *path) {
    TRY(archive_add_file(&network->tensors, path));
    return network->tensors.is_ours ? FAIL(SSK_INVALID, "%s: already a Shapeseek model", path) : SSK_OK;
}

static ssk_status add_shards(pretrained *network, const char *folder) {
    path_text index = path_inside(folder, SHARD_INDEX_FILE);
    json_t *shards, *unused;
    ssk_status status = shards_list(index.text, &shards);
    const char *name;
    json_object_foreach(shards, name, unused) {
        if (status == SSK_OK)
            status = add_weights(network, path_inside(folder, name).text);
    }
    json_decref(shards);
    return status;
}

typedef struct {
    int count; /* of safetensors files, up to 2; an earlier import's output is not one */
    char weights[NAME_MAX + 1], pickle[NAME_MAX + 1];
} folder_survey;

static bool is_our_model(const char *path) {
    archive probe = {0};
    bool ours = archive_add_file(&probe, path) == SSK_OK && probe.is_ours;
    archive_free(&probe);
    return ours;
}

static ssk_status survey_folder(const char *folder, folder_survey *survey) {
    *survey = (folder_survey){0};
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL_ERRNO(folder);
    for (const struct dirent *entry; survey->count < 2 && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (name[0] == '.')
            continue;
        if (is_pickle_name(name))
            snprintf(survey->pickle, sizeof survey->pickle, "%s", name);
        if (is_safetensors_name(name) && !is_our_model(path_inside(folder, name).text)) {
            snprintf(survey->weights, sizeof survey->weights, "%s", name);
            survey->count++;
        }
    }
    closedir(listing);
    return SSK_OK;
}

static ssk_status add_folder(pretrained *network, const char *folder) {
    path_text usual = path_inside(folder, WEIGHTS_FILE);
    if (is_present(usual.text) && !is_our_model(usual.text))
        return add_weights(network, usual.text);
    if (is_present(path_inside(folder, SHARD_INDEX_FILE).text))
        return add_shards(network, folder);
    folder_survey survey;
    TRY(survey_folder(folder, &survey));
    if (survey.count == 1)
        return add_weights(network, path_inside(folder, survey.weights).text);
    if (survey.count)
        return FAIL(SSK_INVALID, "%s: holds several .safetensors files; name one", folder);
    return *survey.pickle ? refuse_pickle(path_inside(folder, survey.pickle).text)
                          : FAIL(SSK_UNSUPPORTED, "%s: holds no .safetensors file to import", folder);
}

static ssk_status add_descriptions(pretrained *network, const char *folder) {
    network->folder = path_format("%s", folder);
    TRY(read_if_present(path_inside(folder, CONFIG_FILE).text, &network->config));
    return read_if_present(path_inside(folder, PREPROCESSOR_FILE).text, &network->preprocessor);
}

/* A folder's JSON files describe "model.safetensors" and its kin, such as "model.fp16.safetensors", or else
 * the only weights there. */
static bool is_described(const char *folder, const char *name) {
    folder_survey survey;
    return strncmp(name, "model.", strlen("model.")) == 0 ||
           (survey_folder(folder, &survey) == SSK_OK && survey.count == 1 &&
            strcmp(survey.weights, name) == 0);
}

ssk_status pretrained_open(pretrained *network, const char *path) {
    *network = (pretrained){0};
    struct stat facts;
    if (stat(path, &facts) != 0)
        return FAIL_ERRNO(path);
    if (S_ISDIR(facts.st_mode)) {
        TRY(add_folder(network, path));
        return add_descriptions(network, path);
    }
    TRY(add_weights(network, path));
    const char *name = basename(path);
    path_text folder = name == path ? path_format(".") : path_format("%.*s", (int)(name - path), path);
    return is_described(folder.text, name) ? add_descriptions(network, folder.text) : SSK_OK;
}

const char *timm_architecture(json_t *config) {
    return json_string_value(json_object_get(config, "architecture"));
}

void pretrained_close(pretrained *network) {
    archive_free(&network->tensors);
    json_decref(network->config);
    json_decref(network->preprocessor);
}
