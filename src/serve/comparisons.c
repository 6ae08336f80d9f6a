#include "serve/comparisons.h"

#include "serve/entries.h"
#include "serve/limits.h"
#include "serve/server.h"

json_t *pose_as_json(const double pose[4][4]) {
    json_t *rows = json_array();
    for (int i = 0; i < 4; i++)
        append_json(&rows, json_pack("[ffff]", pose[i][0], pose[i][1], pose[i][2], pose[i][3]));
    return rows;
}

static void reply_with_comparison(request *r, const ssk_comparison *found, bool as_overlay) {
    ssk_buffer ply;
    if (!as_overlay)
        reply_json(r, json_pack("{ss so so s{so so} so}", "relation", ssk_relation_name(found->relation),
                                "pose", pose_as_json(found->pose), "scale", json_rounded(found->scale),
                                "deviation", "max", json_rounded(found->max_deviation), "mean",
                                json_rounded(found->mean_deviation), "fit", json_rounded(found->fit)));
    else if (succeeded(r, ssk_comparison_ply(found, &ply)))
        reply_blob(r, blob_take(BYTES_TYPE, &ply));
}

static bool are_as_indexed(request *r, const ssk_entry *first, const ssk_entry *second) {
    return (!first || entry_is_as_indexed(r, first)) && entry_is_as_indexed(r, second);
}

/* `first` is NULL for an upload. */
static void compare_files(request *r, const ssk_entry *first, const ssk_entry *second, bool as_overlay) {
    ssk_compare_settings settings = {.mesh_limit = as_overlay ? PREVIEW_TRIANGLES : 0};
    if (!request_number(r, "tolerance", 0, LARGEST_LENGTH, &settings.tolerance) ||
        !request_count(r, "query_part", 0, first ? first->part_count : INT32_MAX, &settings.parts[0]) ||
        !entry_part(r, second, &settings.parts[1]) || !request_is_wanted(r) ||
        !are_as_indexed(r, first, second))
        return;
    ssk_comparison found;
    ssk_options options = first ? entry_options(r, first) : r->server->options;
    options.threads = 1; /* requests run side by side */
    ssk_status status =
        ssk_compare(first ? first->path : r->upload->path, second->path, &settings, &options, &found);
    if (status == SSK_OK)
        reply_with_comparison(r, &found, as_overlay);
    else if (!upload_is_blamed(r, status))
        refuse_file(r, status, ssk_last_error());
    ssk_comparison_free(&found);
    are_as_indexed(r, first, second); /* one may have been swapped meanwhile */
}

static void compare(request *r, bool as_overlay) {
    const char *other = request_argument(r, "with");
    ssk_entries first = {0}, second = {0};
    if (!other)
        refuse(r, MHD_HTTP_BAD_REQUEST, "add ?with=ID, the entry to compare with");
    else if ((r->upload ? upload_restore(r) : entries_find(r, r->id, &first)) &&
             entries_find(r, other, &second))
        compare_files(r, first.entries, second.entries, as_overlay);
    ssk_entries_free(&first);
    ssk_entries_free(&second);
}

void comparisons_figures(request *r) { compare(r, false); }
void comparisons_overlay(request *r) { compare(r, true); }
