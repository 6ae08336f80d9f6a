/* A pretrained network's files: its tensors, and the JSON files that say what to do with them. */
#ifndef IMPORT_PRETRAINED_H
#define IMPORT_PRETRAINED_H

#include "import/archive.h"
#include "import/files.h"

#define CONFIG_FILE "config.json"
#define PREPROCESSOR_FILE "preprocessor_config.json"
#define WEIGHTS_FILE "model.safetensors"
#define SHARD_INDEX_FILE "model.safetensors.index.json"

typedef struct {
    archive tensors;
    json_t *config, *preprocessor; /* NULL where there is none */
    path_text folder;              /* that they come from */
} pretrained;

/* `path` is a folder or a safetensors file. `network` needs pretrained_close() even after a failure. */
ssk_status pretrained_open(pretrained *network, const char *path);
void pretrained_close(pretrained *network);

/* NULL unless the configuration is timm's. */
const char *timm_architecture(json_t *config);

/* An object whose keys are the shards' file names, none of which leaves the index's folder. */
ssk_status shards_list(const char *index, json_t **shards);

#endif
