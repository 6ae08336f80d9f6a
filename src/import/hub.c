#include "import/hub.h"

#include "import/convert.h"
#include "import/repository.h"
#include "import/siglip.h"

#include <string.h>

static bool parse_name(const char *source, char name[HUB_NAME_SIZE], char revision[HUB_NAME_SIZE]) {
    const char *at = strchrnul(source, '@');
    snprintf(name, HUB_NAME_SIZE, "%.*s", (int)(at - source), source);
    snprintf(revision, HUB_NAME_SIZE, "%s", *at ? at + 1 : "main");
    return strlen(source) < HUB_NAME_SIZE && strchr(name, '/') && is_plain_path(name, 1) &&
           !strstr(name, "--") && is_plain_path(revision, HUB_NAME_SIZE) && !is_pickle_name(name) &&
           !is_safetensors_name(name);
}

bool is_hub_name(const char *source) {
    char name[HUB_NAME_SIZE], revision[HUB_NAME_SIZE];
    return parse_name(source, name, revision);
}

static ssk_status explain_no_weights(repository *repo) {
    if (!repo->module)
        return repository_fetch(repo, WEIGHTS_FILE, NULL);
    bool pickled;
    TRY(repository_has(repo, "pytorch_model.bin", &pickled));
    if (pickled)
        return refuse_pickle("pytorch_model.bin is all that the repository offers");
    return *repo->commit
               ? FAIL(SSK_UNSUPPORTED, "the repository has no " WEIGHTS_FILE)
               : FAIL(SSK_IO,
                      "no such file or folder, and the hub has no such repository with a " WEIGHTS_FILE);
}

static ssk_status fetch_tokenizer(repository *repo) {
    bool exists;
    TRY(repository_fetch(repo, TOKENIZER_FILE, NULL));
    return repository_fetch(repo, TOKENIZER_CONFIG_FILE, &exists);
}

/* These come first, so that a network of another kind is refused before its weights are downloaded. */
static ssk_status fetch_descriptions(repository *repo) {
    bool exists;
    json_t *config = NULL;
    TRY(repository_fetch(repo, CONFIG_FILE, &exists));
    ssk_status status =
        exists ? file_read_object(path_inside(repository_snapshot(repo).text, CONFIG_FILE).text, &config)
               : SSK_OK;
    if (status == SSK_OK)
        status = is_siglip(config) ? fetch_tokenizer(repo) : convert_check_kind(config);
    if (status == SSK_OK && !timm_architecture(config))
        status = repository_fetch(repo, PREPROCESSOR_FILE, &exists);
    json_decref(config);
    return status;
}

static ssk_status fetch_shards(repository *repo) {
    TRY(repository_fetch(repo, SHARD_INDEX_FILE, NULL));
    json_t *shards, *unused;
    ssk_status status =
        shards_list(path_inside(repository_snapshot(repo).text, SHARD_INDEX_FILE).text, &shards);
    const char *name;
    json_object_foreach(shards, name, unused) {
        if (status == SSK_OK)
            status = is_plain_path(name, 0) ? repository_fetch(repo, name, NULL)
                                            : FAIL(SSK_UNSUPPORTED, "a shard has the odd name %.100s", name);
    }
    json_decref(shards);
    return status;
}

static ssk_status fetch_network(repository *repo, bool offline) {
    bool whole, sharded = false;
    TRY(offline ? repository_use_cache(repo) : repository_use_hub(repo));
    TRY(repository_has(repo, WEIGHTS_FILE, &whole));
    if (!whole)
        TRY(repository_has(repo, SHARD_INDEX_FILE, &sharded));
    if (!whole && !sharded)
        return explain_no_weights(repo);
    TRY(fetch_descriptions(repo));
    TRY(whole ? repository_fetch(repo, WEIGHTS_FILE, NULL) : fetch_shards(repo));
    return repository_remember(repo);
}

ssk_status hub_fetch(const char *source, const ssk_options *options, path_text *folder) {
    repository repo = {.options = options};
    parse_name(source, repo.name, repo.revision);
    TRY(hub_environment_read(&repo.environment));
    ssk_status status = fetch_network(&repo, repo.environment.offline);
    if (status != SSK_OK && repo.environment.offline)
        error_set("%s (HF_HUB_OFFLINE is set)", error_message());
    if (status != SSK_OK && repo.unreachable) {
        error_slot first = {0};
        error_keep(&first, status);
        status = fetch_network(&repo, true) == SSK_OK ? SSK_OK : error_raise(&first);
    }
    *folder = repository_snapshot(&repo);
    return error_about(source, status);
}
