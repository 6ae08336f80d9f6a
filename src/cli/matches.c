#include "cli/matches.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* ---- JSON ---- */

json_t *json_measures(const double *values, size_t count) {
    json_t *list = allocated(json_array());
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, allocated(json_measure(values[i])));
    return list;
}

/* A pose keeps all its digits, since a file may lie far from its origin. */
static json_t *pose_as_json(const ssk_match *match) {
    json_t *rows = allocated(json_array());
    for (const double(*row)[4] = match->pose; row < match->pose + 4; row++)
        json_array_append_new(rows,
                              allocated(json_pack("[ffff]", (*row)[0], (*row)[1], (*row)[2], (*row)[3])));
    return rows;
}

static json_t *match_as_json(const ssk_query *query, const ssk_results *results, const ssk_match *match) {
    json_t *part = *match->part_name ? json_text(match->part_name)
                   : match->part     ? json_count(match->part)
                                     : json_null();
    json_t *object = allocated(json_pack("{so so so so ss?}", "path", json_text(match->path), "score",
                                         json_measure(match->score), "size",
                                         json_measure(match->size > 0 ? match->size : NAN), "part", part,
                                         "relation", ssk_relation_name(match->relation)));
    if (query->fold) {
        json_t *copies = allocated(json_array());
        for (size_t i = 0; i < match->copies.count; i++)
            json_array_append_new(copies, allocated(json_text(match->copies.entries[i].path)));
        json_object_set_new(object, "copies", copies);
    }
    if (query->pose) {
        json_object_set_new(object, "pose", match->has_pose ? pose_as_json(match) : json_null());
        json_object_set_new(object, "fit", json_measure(match->has_pose ? match->fit : NAN));
    }
    if (results->object_count)
        json_object_set_new(object, "object", json_count(match->object));
    return object;
}

static void print_as_json(const ssk_query *query, const ssk_results *results) {
    json_t *list = allocated(json_array());
    for (size_t i = 0; i < results->count; i++)
        json_array_append_new(list, match_as_json(query, results, &results->matches[i]));
    json_t *answer = allocated(json_pack("{so so sb}", "query",
                                         query->path ? json_path(query->path) : json_text(query->text),
                                         "results", list, "nothing_alike", results->nothing_alike));
    if (query->path && query->text)
        json_object_set_new(answer, "text", json_text(query->text));
    if (results->lacks)
        json_object_set_new(answer, "lacks", json_spaces(results->lacks));
    if (results->incomplete)
        json_object_set_new(answer, "incomplete", json_spaces(results->incomplete));
    if (results->object_count)
        json_object_set_new(answer, "objects", list = allocated(json_array()));
    for (size_t i = 0; i < results->object_count; i++) {
        const ssk_object *object = &results->objects[i];
        json_array_append_new(
            list,
            allocated(json_pack("{so so so}", "centre", json_measures(object->centre, 3), "extent",
                                json_measures(object->extent, 3), "points", json_count(object->points))));
    }
    print_json(answer);
}

/* ---- Lines ---- */

/* Takes over `text` and `remark`. */
static char *with_remark(char *text, char *remark) {
    char *joined = formatted("%s%s%s", text ? text : "", text ? ", " : "", remark);
    free(text);
    free(remark);
    return joined;
}

/* NULL if there is nothing to say. */
static char *remarks_on(const ssk_match *match) {
    char *text = NULL;
    if (match->part)
        text = *match->part_name ? formatted("part %s", match->part_name)
                                 : formatted("part %" PRIu32, match->part);
    if (match->relation)
        text = with_remark(text, formatted("%s", ssk_relation_name(match->relation)));
    if (match->query_part)
        text = with_remark(text, formatted("for the query's part %" PRIu32, match->query_part));
    if (match->copies.count)
        text = with_remark(
            text, formatted("%zu more %s", match->copies.count, match->copies.count > 1 ? "copies" : "copy"));
    if (match->has_pose)
        text = with_remark(text, formatted("fit %.2f", match->fit));
    return text;
}

static void print_match(const ssk_match *match, int indent) {
    char *remarks = remarks_on(match);
    if (remarks)
        print_line("%*s%7.4f  %s  (%s)", indent, "", match->score, match->path, remarks);
    else
        print_line("%*s%7.4f  %s", indent, "", match->score, match->path);
    free(remarks);
    for (const double(*row)[4] = match->pose; match->has_pose && row < match->pose + 3; row++)
        print_line("%*s%13.6g %13.6g %13.6g %13.8g", indent + 7, "", (*row)[0], (*row)[1], (*row)[2],
                   (*row)[3]);
}

static void print_object(const ssk_results *results, size_t number, int indent) {
    const ssk_object *object = &results->objects[number];
    print_line("%*sobject %zu: %.4g x %.4g x %.4g at %.4g %.4g %.4g, %zu points", indent, "", number,
               object->extent[0], object->extent[1], object->extent[2], object->centre[0], object->centre[1],
               object->centre[2], object->points);
    for (size_t i = 0; i < results->count; i++)
        if (results->matches[i].object == number)
            print_match(&results->matches[i], indent + 2);
}

void print_matches(const command_line *line, const ssk_query *query, const ssk_results *results) {
    if (line->text[OPTION_JSON]) {
        print_as_json(query, results);
        return;
    }
    int indent = line->operand_count > 2 || line->word_count > 1 ? 2 : 0;
    if (indent)
        print_line("%s:", query->path ? query->path : query->text);
    for (size_t i = 0; i < results->object_count; i++)
        print_object(results, i, indent);
    for (size_t i = 0; !results->object_count && i < results->count; i++)
        print_match(&results->matches[i], indent);
}
