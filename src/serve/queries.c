#include "serve/queries.h"

#include "serve/entries.h"
#include "serve/limits.h"
#include "serve/previews.h"
#include "serve/server.h"

#include <math.h>

typedef struct {
    ssk_query query;
    size_t count;
    char folder[PATH_MAX];
} search;

static bool read_arguments(request *r, search *s) {
    double least_score = NAN;
    size_t reranks = 1, folds = 0;
    ssk_filter *filter = &s->query.filter;
    *s = (search){.count = 10};
    if (!request_count(r, "k", 1, MOST_RESULTS, &s->count) || !request_count(r, "rerank", 0, 1, &reranks) ||
        !request_count(r, "fold", 0, 1, &folds) || !request_folder(r, s->folder) ||
        !request_number(r, "min_score", -1, 1, &least_score) ||
        !request_number(r, "min_size", 0, LARGEST_LENGTH, &filter->least_size) ||
        !request_number(r, "max_size", 0, LARGEST_LENGTH, &filter->greatest_size))
        return false;
    s->query.no_rerank = !reranks;
    filter->folder = *s->folder ? s->folder : NULL;
    filter->has_least_score = !isnan(least_score);
    filter->least_score = filter->has_least_score ? (float)least_score : 0;
    return true;
}

static json_t *match_as_json(const request *r, const ssk_match *match) {
    json_t *result = entry_as_json(r, &match->entry);
    set_json(&result, "score", json_real(match->score));
    return result;
}

/* Takes over `subject`, which stands for the query in the reply. */
static void answer(request *r, const search *s, json_t *subject) {
    ssk_results results;
    ssk_status status = ssk_search_query(r->server->index, &s->query, s->count, &results);
    if (upload_is_blamed(r, status) || !succeeded(r, status)) {
        json_decref(subject);
        return;
    }
    json_t *list = json_array();
    for (size_t i = 0; i < results.count; i++)
        append_json(&list, match_as_json(r, results.matches + i));
    reply_json(r, json_pack("{so so}", "query", subject, "results", list));
    ssk_results_free(&results);
}

void queries_by_entry(request *r) {
    search s;
    ssk_entries found;
    if (!read_arguments(r, &s) || !entries_find(r, r->id, &found))
        return;
    s.query.entry = found.entries->id;
    s.query.without_self = 1;
    answer(r, &s, entry_as_json(r, found.entries));
    ssk_entries_free(&found);
}

/* ---- Uploads ---- */

static bool suits_the_model(request *r) {
    ssk_model_info info;
    ssk_model_inspect(ssk_index_model(r->server->index), &info);
    return info.photos || !ssk_is_image(r->upload->path) ||
           refuse(
               r, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
               "this index's model takes no photos; search with a mesh or a scan, or index with a model that "
               "does");
}

void queries_by_file(request *r) {
    search s;
    if (!read_arguments(r, &s) || !suits_the_model(r))
        return;
    s.query.path = r->upload->path;
    answer(r, &s, json_pack("{sb}", "photo", ssk_is_image(r->upload->path)));
}

/* Making its preview shows that the file can be read. */
void queries_keep_file(request *r) {
    char id[SECRET_SIZE];
    if (!suits_the_model(r) || !previews_make_for_upload(r) || !upload_keep(r, id))
        return;
    cache_put(&r->server->meshes, id, r->body);
    reply_json(r, json_pack("{ss}", "id", id));
}

void queries_by_kept_file(request *r) {
    if (upload_restore(r))
        queries_by_file(r);
}
