#include "serve/queries.h"

#include "serve/entries.h"
#include "serve/limits.h"
#include "serve/previews.h"
#include "serve/server.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    ssk_query query;
    size_t count;
    char folder[PATH_MAX];
} search;

/* What is left of an upload once it has been read. */
typedef struct {
    const ssk_model *model;
    bool is_photo;
    float descriptor[];
} description;

static bool read_arguments(request *r, search *s) {
    const double LARGEST = 1e30;
    double least_score = NAN;
    size_t reranks = 1;
    ssk_filter *filter = &s->query.filter;
    *s = (search){.count = 10};
    if (!request_count(r, "k", 1, MOST_RESULTS, &s->count) || !request_count(r, "rerank", 0, 1, &reranks) ||
        !request_folder(r, s->folder) || !request_number(r, "min_score", -1, 1, &least_score) ||
        !request_number(r, "min_size", 0, LARGEST, &filter->least_size) ||
        !request_number(r, "max_size", 0, LARGEST, &filter->greatest_size))
        return false;
    s->query.no_rerank = !reranks;
    filter->folder = *s->folder ? s->folder : NULL;
    filter->has_least_score = !isnan(least_score);
    filter->least_score = filter->has_least_score ? (float)least_score : 0;
    return true;
}

/* Takes over `subject`, which stands for the query in the reply. */
static void answer(request *r, const search *s, json_t *subject) {
    ssk_results results;
    if (!succeeded(r, ssk_search_query(r->server->index, &s->query, s->count, &results))) {
        json_decref(subject);
        return;
    }
    json_t *list = json_array();
    for (size_t i = 0; i < results.count; i++) {
        json_t *match = entry_as_json(r, &results.matches[i].entry);
        set_json(&match, "score", json_real(results.matches[i].score));
        append_json(&list, match);
    }
    reply_json(r, json_pack("{so so}", "query", subject, "results", list));
    ssk_results_free(&results);
}

void queries_by_entry(request *r) {
    search s;
    ssk_entries found;
    if (!read_arguments(r, &s) || !entries_find(r, &found))
        return;
    s.query.entry = found.entries->id;
    s.query.without_self = 1;
    answer(r, &s, entry_as_json(r, found.entries));
    ssk_entries_free(&found);
}

/* ---- Uploads ---- */

static description *description_in(blob *holder) { return (description *)holder->bytes; }

/* NULL once it has refused the request. */
static blob *describe_upload(request *r) {
    ssk_model *model = ssk_index_model(r->server->index);
    ssk_model_info info;
    ssk_model_inspect(model, &info);
    bool is_photo = ssk_is_image(r->upload->path);
    if (is_photo && !info.photos) {
        refuse(r, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
               "this index's model takes no photos; search with a mesh or a scan, or index with a model that "
               "does");
        return NULL;
    }
    blob *holder = blob_create(NULL, NULL, sizeof(description) + (size_t)info.descriptor * sizeof(float));
    if (!holder) {
        refuse_for_memory(r);
        return NULL;
    }
    description *made = description_in(holder);
    made->model = model;
    made->is_photo = is_photo;
    if (upload_was_read(r, ssk_describe(model, r->upload->path, made->descriptor)))
        return holder;
    blob_release(holder);
    return NULL;
}

/* Releases `holder`, which may be NULL. */
static void answer_for_upload(request *r, search *s, blob *holder) {
    if (!holder)
        return;
    const description *kept = description_in(holder);
    s->query.descriptor = kept->descriptor;
    s->query.model = kept->model;
    answer(r, s, json_pack("{sb}", "photo", kept->is_photo));
    blob_release(holder);
}

void queries_by_file(request *r) {
    search s;
    if (read_arguments(r, &s))
        answer_for_upload(r, &s, describe_upload(r));
}

enum { KEY_SIZE = SECRET_SIZE + 16 };

static const char *preview_key(const char *id, char key[KEY_SIZE]) {
    snprintf(key, KEY_SIZE, "%s preview", id);
    return key;
}

void queries_keep_file(request *r) {
    cache *store = &r->server->kept_uploads;
    blob *holder = describe_upload(r), *preview;
    if (!holder)
        return;
    char id[SECRET_SIZE], key[KEY_SIZE];
    ssk_status status = (description_in(holder)->is_photo ? previews_make_thumbnail : previews_make_mesh)(
        r->upload->path, &r->server->options, &preview);
    if (upload_was_read(r, status)) {
        if (make_secret(id) && cache_put(store, preview_key(id, key), preview) &&
            cache_put(store, id, holder))
            reply_json(r, json_pack("{ss}", "id", id));
        else
            refuse_for_memory(r);
    }
    blob_release(preview);
    blob_release(holder);
}

static blob *find_kept(request *r, const char *key) {
    blob *kept = cache_get(&r->server->kept_uploads, key);
    if (!kept)
        refuse(r, MHD_HTTP_NOT_FOUND, "the server no longer has this upload; send the file again");
    return kept;
}

void queries_by_kept_file(request *r) {
    search s;
    if (read_arguments(r, &s))
        answer_for_upload(r, &s, find_kept(r, r->id));
}

void queries_kept_preview(request *r) {
    char key[KEY_SIZE];
    blob *preview = find_kept(r, preview_key(r->id, key));
    if (preview)
        reply_blob(r, preview);
}
