#include "serve/queries.h"

#include "serve/comparisons.h"
#include "serve/entries.h"
#include "serve/limits.h"
#include "serve/previews.h"
#include "serve/server.h"

#include <math.h>

enum { PLY_HEADER_BYTES = 256 };

typedef struct {
    ssk_query query;
    size_t count;
    char folder[PATH_MAX];
} search;

static bool read_box(request *r, double box[4]) {
    return request_numbers(r, "box", 4, box) &&
           (!request_argument(r, "box") || (box[0] < box[2] && box[1] < box[3]) ||
            refuse(r, MHD_HTTP_BAD_REQUEST, "box takes left,top,right,bottom, around more than nothing"));
}

static bool read_arguments(request *r, search *s) {
    double least_score = NAN;
    size_t reranks = 1, folds = 0, poses = 0, same_size = 0;
    ssk_filter *filter = &s->query.filter;
    *s = (search){.query = {.text = request_argument(r, "text")}, .count = 10};
    if (!request_count(r, "k", 1, MOST_RESULTS, &s->count) || !request_count(r, "rerank", 0, 1, &reranks) ||
        !request_count(r, "fold", 0, 1, &folds) || !request_count(r, "pose", 0, 1, &poses) ||
        !request_count(r, "same_size", 0, 1, &same_size) || !request_camera(r, s->query.camera) ||
        !read_box(r, s->query.box) || !request_folder(r, s->folder) ||
        !request_number(r, "min_score", -1, 1, &least_score) ||
        !request_number(r, "min_size", 0, LARGEST_LENGTH, &filter->least_size) ||
        !request_number(r, "max_size", 0, LARGEST_LENGTH, &filter->greatest_size))
        return false;
    s->query.no_rerank = !reranks;
    s->query.fold = (int)folds;
    s->query.pose = (int)poses;
    s->query.same_size = (int)same_size;
    filter->folder = *s->folder ? s->folder : NULL;
    filter->has_least_score = !isnan(least_score);
    filter->least_score = filter->has_least_score ? (float)least_score : 0;
    return true;
}

static void add_copies(const request *r, const ssk_match *match, json_t **result) {
    json_t *paths = json_array(), *ids = json_array();
    for (size_t i = 0; i < match->copies.count; i++) {
        append_json(&paths, r->server->settings->text(match->copies.entries[i].path));
        append_json(&ids, json_identifier(match->copies.entries[i].id));
    }
    set_json(result, "copies", paths);
    set_json(result, "copy_ids", ids);
}

static json_t *match_as_json(const request *r, const search *s, const ssk_match *match) {
    json_t *result = entry_as_json(r, &match->entry);
    json_t *number = match->part ? json_integer((json_int_t)match->part) : json_null();
    const char *relation = ssk_relation_name(match->relation);
    set_json(&result, "score", json_rounded(match->score));
    set_json(&result, "part",
             *match->part_name ? r->server->settings->text(match->part_name) : json_incref(number));
    set_json(&result, "part_number", number);
    set_json(&result, "query_part", match->query_part ? json_integer(match->query_part) : json_null());
    set_json(&result, "relation", relation ? json_string(relation) : json_null());
    if (s->query.fold)
        add_copies(r, match, &result);
    if (s->query.pose) {
        set_json(&result, "pose", match->has_pose ? pose_as_json(match->pose) : json_null());
        set_json(&result, "fit", match->has_pose ? json_rounded(match->fit) : json_null());
    }
    return result;
}

static json_t *objects_as_json(const ssk_results *results) {
    json_t *list = json_array();
    for (const ssk_object *each = results->objects; each < results->objects + results->object_count; each++)
        append_json(&list,
                    json_pack("{so so sI}", "centre",
                              json_pack("[fff]", each->centre[0], each->centre[1], each->centre[2]), "extent",
                              json_triple(each->extent), "points", (json_int_t)each->points));
    return list;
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
    for (const ssk_match *match = results.matches; match < results.matches + results.count; match++) {
        json_t *result = match_as_json(r, s, match);
        if (results.object_count)
            set_json(&result, "object", json_integer((json_int_t)match->object));
        append_json(&list, result);
    }
    json_t *reply =
        json_pack("{so so sb}", "query", subject, "results", list, "nothing_alike", results.nothing_alike);
    if (results.object_count)
        set_json(&reply, "objects", objects_as_json(&results));
    if (results.lacks)
        set_json(&reply, "lacks", json_space_names(results.lacks));
    if (results.incomplete)
        set_json(&reply, "incomplete", json_space_names(results.incomplete));
    reply_json(r, reply);
    ssk_results_free(&results);
}

void queries_by_text(request *r) {
    search s;
    if (!read_arguments(r, &s))
        return;
    if (s.query.text)
        answer(r, &s, r->server->settings->text(s.query.text));
    else
        refuse(r, MHD_HTTP_BAD_REQUEST, "add ?text=WORDS, or POST a file");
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
    ssk_index_info info;
    return succeeded(r, ssk_index_inspect(r->server->index, &info)) &&
           (entries_take_photos(r, &info) || !upload_is_photo(r) ||
            refuse(r, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                   "this index takes no photos until `shapeseek index --with photos -o %s` has run",
                   basename(r->server->settings->index)));
}

void queries_by_file(request *r) {
    search s;
    if (!read_arguments(r, &s) || !suits_the_model(r))
        return;
    s.query.path = r->upload->path;
    answer(r, &s, json_pack("{sb}", "photo", upload_is_photo(r)));
}

/* Making its preview shows that the file can be read. */
void queries_keep_file(request *r) {
    char id[SECRET_SIZE];
    if (!suits_the_model(r) || !previews_make_for_upload(r) || !upload_keep(r, id))
        return;
    static const char no_faces[] = "\nelement face 0\n";
    bool is_cloud = !upload_is_photo(r) &&
                    memmem(r->body->bytes, MIN(r->body->size, PLY_HEADER_BYTES), no_faces, strlen(no_faces));
    previews_remember(r, id);
    reply_json(r, json_pack("{ss sb}", "id", id, "cloud", is_cloud));
}

void queries_by_kept_file(request *r) {
    if (upload_restore(r))
        queries_by_file(r);
}
