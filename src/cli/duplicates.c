#include "cli/output.h"
#include "cli/page.h"
#include "cli/progress.h"

#include <stdlib.h>
#include <string.h>

/* A page must stay small enough to open. */
enum { PICTURE_SIDE = 192, MOST_PICTURES = 2000, PICTURES_A_GROUP = 24 };

/* Such as "turned, scaled by 25.4". The caller frees it. */
static char *describe(unsigned relations, double scale) {
    char *text = formatted("%s", "");
    for (unsigned relation = 1; relation < 1U << SSK_COPY_RELATIONS; relation *= 2) {
        if (!(relations & relation))
            continue;
        char *before = text;
        const char *comma = *before ? ", " : "", *name = ssk_copy_relation_name(relation);
        text = relation == SSK_COPY_SCALED ? formatted("%s%s%s by %.4g", before, comma, name, scale)
                                           : formatted("%s%s%s", before, comma, name);
        free(before);
    }
    return text;
}

static char *describe_mirror(const ssk_mirror_pair *pair) {
    return pair->scale == 1 ? formatted("mirror image")
                            : formatted("mirror image, scaled by %.4g", pair->scale);
}

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static char *summarise(const ssk_duplicates *found) {
    size_t copies = 0;
    for (size_t g = 0; g < found->group_count; g++)
        copies += found->groups[g].count - 1;
    return formatted(
        "%zu shape%s: %zu group%s, with %zu further cop%s; %zu mirror image%s; %zu contained; %zu skipped",
        found->entries, plural(found->entries), found->group_count, plural(found->group_count), copies,
        copies == 1 ? "y" : "ies", found->mirror_count, plural(found->mirror_count), found->contained_count,
        found->skipped);
}

/* ---- Text and JSON ---- */

/* Frees `how`. */
static void print_member(const char *path, char *how) {
    print_line("  %s  (%s)", path, how);
    free(how);
}

static void print_text(const ssk_duplicates *found) {
    for (size_t g = 0; g < found->group_count; g++) {
        const ssk_copy *copies = found->groups[g].copies;
        print_line("%s", copies[0].path);
        for (size_t i = 1; i < found->groups[g].count; i++)
            print_member(copies[i].path, describe(copies[i].relations, copies[i].scale));
        print_line("%s", "");
    }
    if (found->mirror_count)
        print_line("Mirror images, which are not copies:");
    for (size_t i = 0; i < found->mirror_count; i++) {
        print_line("%s", found->mirrors[i].paths[0]);
        print_member(found->mirrors[i].paths[1], describe_mirror(found->mirrors + i));
        print_line("%s", "");
    }
    if (found->contained_count)
        print_line("Files that others contain:");
    for (size_t c = 0; c < found->contained_count; c++) {
        print_line("%s", found->contained[c].path);
        for (size_t i = 0; i < found->contained[c].count; i++)
            print_line("  in %s", found->contained[c].in[i]);
        print_line("%s", "");
    }
    char *summary = summarise(found);
    print_line("%s", summary);
    free(summary);
}

static json_t *append(json_t *list, json_t *value) {
    if (json_array_append_new(list, value) != 0)
        allocated(NULL);
    return value;
}

static json_t *contained_as_json(const ssk_duplicates *found) {
    json_t *list = json_array();
    for (size_t c = 0; c < found->contained_count; c++) {
        json_t *holders = json_array();
        for (size_t i = 0; i < found->contained[c].count; i++)
            append(holders, json_text(found->contained[c].in[i]));
        append(list, json_pack("{so so}", "path", json_text(found->contained[c].path), "in", holders));
    }
    return list;
}

static void print_as_json(const ssk_duplicates *found) {
    json_t *groups = json_array(), *relations = json_array(), *scales = json_array(), *mirrors = json_array();
    for (size_t g = 0; g < found->group_count; g++) {
        const ssk_copy_group *group = found->groups + g;
        json_t *paths = append(groups, json_array()), *ways = append(relations, json_array()),
               *factors = append(scales, json_array());
        for (const ssk_copy *copy = group->copies; copy < group->copies + group->count; copy++) {
            append(paths, json_text(copy->path));
            append(factors, json_real(copy->scale));
            json_t *words = append(ways, json_array());
            for (unsigned relation = 1; relation < 1U << SSK_COPY_RELATIONS; relation *= 2)
                if (copy->relations & relation)
                    append(words, json_string(ssk_copy_relation_name(relation)));
        }
    }
    for (size_t i = 0; i < found->mirror_count; i++)
        append(mirrors, json_pack("[oo]", json_text(found->mirrors[i].paths[0]),
                                  json_text(found->mirrors[i].paths[1])));
    print_json(json_pack("{so so so so so so so}", "groups", groups, "relations", relations, "scales", scales,
                         "mirrors", mirrors, "contained", contained_as_json(found), "entries",
                         json_count(found->entries), "skipped", json_count(found->skipped)));
}

/* ---- The page ---- */

typedef struct {
    results_page page;
    size_t pictures, sections, sections_done;
} report;

/* Frees the notes. */
static exit_code add_section(report *r, const char *const *paths, char **notes, size_t count) {
    size_t drawn = count < PICTURES_A_GROUP ? count : PICTURES_A_GROUP;
    drawn = r->pictures + drawn <= MOST_PICTURES ? drawn : 0;
    r->pictures += drawn;
    page_add_copies(&r->page, paths, notes, count, drawn);
    for (size_t i = 0; i < count; i++)
        free(notes[i]);
    return progress_update(NULL, "drawing", ++r->sections_done, r->sections) ? failure("interrupted")
                                                                             : EXIT_DONE;
}

static exit_code add_group(report *r, const ssk_copy_group *group) {
    const char **paths = allocated(calloc(group->count, sizeof *paths));
    char **notes = allocated(calloc(group->count, sizeof *notes));
    for (size_t i = 0; i < group->count; i++) {
        const ssk_copy *copy = group->copies + i;
        paths[i] = copy->path;
        notes[i] = i ? describe(copy->relations, copy->scale) : formatted("first of %zu", group->count);
    }
    exit_code code = add_section(r, paths, notes, group->count);
    free(paths);
    free(notes);
    return code;
}

static exit_code add_contained(report *r, const ssk_contained *inner) {
    const char **paths = allocated(calloc(inner->count + 1, sizeof *paths));
    char **notes = allocated(calloc(inner->count + 1, sizeof *notes));
    for (size_t i = 0; i <= inner->count; i++) {
        paths[i] = i ? inner->in[i - 1] : inner->path;
        notes[i] = formatted("%s", i ? "holds it" : "contained");
    }
    exit_code code = add_section(r, paths, notes, inner->count + 1);
    free(paths);
    free(notes);
    return code;
}

static exit_code fill_page(report *r, const ssk_duplicates *found) {
    for (size_t g = 0; g < found->group_count; g++)
        PROCEED(add_group(r, found->groups + g));
    if (found->mirror_count)
        fputs("<h2>Mirror images</h2>\n<p class=\"note\">A left and a right hand are not copies.</p>\n",
              r->page.stream);
    for (size_t i = 0; i < found->mirror_count; i++) {
        const ssk_mirror_pair *pair = found->mirrors + i;
        char *notes[] = {formatted("one hand"), describe_mirror(pair)};
        PROCEED(add_section(r, (const char *const *)pair->paths, notes, 2));
    }
    if (found->contained_count)
        fputs("<h2>Files that others contain</h2>\n", r->page.stream);
    for (size_t c = 0; c < found->contained_count; c++)
        PROCEED(add_contained(r, found->contained + c));
    return EXIT_DONE;
}

static exit_code write_page(const command_line *line, const ssk_duplicates *found) {
    report r = {.sections = found->group_count + found->mirror_count + found->contained_count};
    char *summary = summarise(found);
    exit_code code = page_open(&r.page, &line->options, "Duplicates", summary);
    free(summary);
    PROCEED(code);
    r.page.picture_side = PICTURE_SIDE;
    code = fill_page(&r, found);
    if (code == EXIT_DONE)
        code = page_write(&r.page, line->text[OPTION_HTML]);
    page_close(&r.page);
    return code;
}

static exit_code run(const command_line *line) {
    ssk_index *index = NULL;
    ssk_duplicates found;
    bool leads = line->placement.rank == 0;
    if (leads)
        PROCEED(outcome(ssk_index_open(line->operands[0], &line->options, &index)));
    exit_code code = outcome(ssk_find_duplicates(index, &line->options, &found));
    ssk_index_close(index);
    PROCEED(code);
    (line->text[OPTION_JSON] ? print_as_json : print_text)(&found);
    if (leads && line->text[OPTION_HTML])
        code = write_page(line, &found);
    ssk_duplicates_free(&found);
    return code;
}

const command duplicates_command = {
    .name = "duplicates",
    .usage = "INDEX",
    .summary = "Group the indexed files that hold the same shape",
    .details = "Reads the indexed files, and says of each copy whether it is identical, converted, turned,\n"
               "moved, scaled or re-triangulated. Mirror images, and files that others contain, are listed\n"
               "apart. Nothing is deleted.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(HTML),
    .shared = true,
    .run = run};
