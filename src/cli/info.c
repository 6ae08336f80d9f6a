#include "cli/matches.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static json_t *parts_as_json(const ssk_parts *parts) {
    json_t *list = allocated(json_array());
    for (size_t i = 0; i < parts->count; i++) {
        const ssk_part *part = &parts->parts[i];
        json_array_append_new(
            list,
            allocated(json_pack("{so so so}", "name", *part->name ? json_text(part->name) : json_null(),
                                "count", json_count(part->count), "extent", json_measures(part->extent, 3))));
    }
    return list;
}

static void print_parts(const ssk_parts *parts) {
    if (parts->count)
        print_line("parts       %zu", parts->count);
    for (size_t i = 0; i < parts->count; i++) {
        const ssk_part *part = &parts->parts[i];
        print_line("%11zu %s%s%g x %g x %g, count %zu", i + 1, part->name, *part->name ? ": " : "",
                   part->extent[0], part->extent[1], part->extent[2], part->count);
    }
}

static void print_shape(const command_line *line, const char *path, ssk_shape_info shape,
                        const ssk_parts *parts) {
    const char *kind = shape.triangles ? "mesh" : "cloud";
    const char *up = !shape.has_up ? NULL : shape.up == SSK_UP_Y ? "y" : shape.up == SSK_UP_X ? "x" : "z";
    if (line->text[OPTION_JSON]) {
        print_json(json_pack("{so ss so so so so ss? so so so}", "path", json_path(path), "kind", kind,
                             "area", json_measure(shape.area), "triangles", json_count(shape.triangles),
                             "points", json_count(shape.points), "extent", json_measures(shape.extent, 3),
                             "up", up, "unit_mm", json_measure(shape.metres > 0 ? 1000 * shape.metres : NAN),
                             "volume", json_measure(parts->volume > 0 ? parts->volume : NAN), "parts",
                             parts_as_json(parts)));
        return;
    }
    print_line("%s: %s", path, kind);
    print_line("points      %zu", shape.points);
    if (shape.triangles) {
        print_line("triangles   %zu", shape.triangles);
        print_line("area        %g", shape.area);
    }
    if (parts->volume > 0)
        print_line("volume      %g", parts->volume);
    print_line("extent      %g x %g x %g", shape.extent[0], shape.extent[1], shape.extent[2]);
    if (shape.metres > 0)
        print_line("unit        %g mm", 1000 * shape.metres);
    if (up)
        print_line("up          %s", up);
    print_parts(parts);
}

static exit_code show_shape(const command_line *line, const char *path) {
    ssk_shape_info shape;
    ssk_parts parts;
    PROCEED(outcome(ssk_inspect_parts(path, &shape, &parts)));
    print_shape(line, path, shape, &parts);
    if (parts.too_many)
        print_note("%s: has too many parts to list, and counts only as a whole", path);
    ssk_parts_free(&parts);
    return EXIT_DONE;
}

static exit_code show_image(const command_line *line, const char *path) {
    int width, height;
    PROCEED(outcome(ssk_inspect_image(path, &width, &height)));
    if (line->text[OPTION_JSON]) {
        print_json(
            json_pack("{so ss s[ii]}", "path", json_path(path), "kind", "image", "extent", width, height));
        return EXIT_DONE;
    }
    print_line("%s: image", path);
    print_line("extent      %d x %d", width, height);
    return EXIT_DONE;
}

static json_t *model_as_json(const ssk_model *model) {
    ssk_model_info info;
    ssk_model_inspect(model, &info);
    json_t *classes = allocated(json_array());
    for (size_t i = 0; i < info.class_count; i++)
        json_array_append_new(classes, allocated(json_text(info.classes[i])));
    return allocated(json_pack("{ss si ss sb si si si sb sb so so so so}", "kind", "model", "format",
                               info.format, "network", info.network, "photos", info.photos, "descriptor",
                               info.descriptor, "views", info.views, "points", info.points, "quantized",
                               info.quantized, "superseded", info.superseded, "parameters",
                               json_count(info.parameters), "classes", classes, "checksum",
                               json_text(info.checksum), "settings", json_text(info.settings)));
}

/* `remedy` is for an earlier starter. */
static void print_model(const ssk_model *model, const char *remedy) {
    ssk_model_info info;
    ssk_model_inspect(model, &info);
    print_line("network     %s, for shapes%s", info.network, info.photos ? " and photos" : "");
    print_line("descriptor  %d numbers, from %d views and %d points", info.descriptor, info.views,
               info.points);
    print_line("parameters  %zu", info.parameters);
    print_line("quantized   %s", info.quantized ? "yes" : "no");
    print_line("checksum    %s", info.checksum);
    if (info.superseded)
        print_line("superseded  %s", remedy);
}

static void print_classes_and_settings(const ssk_model *model) {
    ssk_model_info info;
    ssk_model_inspect(model, &info);
    print_line("classes     %zu", info.class_count);
    for (size_t i = 0; i < info.class_count; i++)
        print_line("            %s", info.classes[i]);
    print_line("settings");
    for (const char *next = info.settings; *(next += strspn(next, "\n")); next += strcspn(next, "\n"))
        print_line("            %.*s", (int)strcspn(next, "\n"), next);
}

static exit_code show_model(const command_line *line, const char *path) {
    ssk_model *model;
    PROCEED(outcome(ssk_model_open(path, &line->options, &model)));
    if (line->text[OPTION_JSON]) {
        json_t *object = model_as_json(model);
        json_object_set_new(object, "path", json_path(path));
        print_json(object);
    } else {
        print_line("%s: model", path);
        print_model(model, "the installed starter is a better one");
        print_classes_and_settings(model);
    }
    ssk_model_close(model);
    return EXIT_DONE;
}

static bool is_of_unread_kind(const ssk_skip *skip) {
    return skip->status == SSK_UNSUPPORTED && strstr(skip->cause, " files are not read; ");
}

/* The kinds that are not read come last, each together. */
static int by_kind(const void *left, const void *right) {
    const ssk_skip *a = left, *b = right;
    int order = strcmp(is_of_unread_kind(a) ? a->cause : "", is_of_unread_kind(b) ? b->cause : "");
    return order ? order : strcmp(a->path, b->path);
}

/* The files of a kind that is not read share a line, since there may be thousands. */
static void print_skips(const ssk_skips *skipped) {
    print_line("skipped     %zu", skipped->count);
    if (skipped->count)
        qsort(skipped->skips, skipped->count, sizeof *skipped->skips, by_kind);
    for (size_t i = 0, count; i < skipped->count; i += count) {
        const ssk_skip *first = &skipped->skips[i];
        for (count = 1; is_of_unread_kind(first) && i + count < skipped->count; count++)
            if (strcmp(first[count].cause, first->cause) != 0)
                break;
        if (count > 1)
            print_line("            %zu files, such as %s: %s", count, first->path, first->cause);
        else
            print_line("            %s: %s", first->path, first->cause);
    }
}

static void print_spaces(const ssk_index_info *info) {
    const char *heading = "with";
    for (int place = 0; place < SSK_SPACE_COUNT; place++) {
        if (!(info->with >> place & 1))
            continue;
        if (info->missing[place])
            print_line("%-11s %s, incomplete: %zu to describe", heading, ssk_space_name(1U << place),
                       info->missing[place]);
        else
            print_line("%-11s %s", heading, ssk_space_name(1U << place));
        heading = "";
    }
}

static json_t *missing_as_json(const ssk_index_info *info) {
    json_t *counts = allocated(json_object());
    for (int place = 0; place < SSK_SPACE_COUNT; place++)
        if (info->with >> place & 1)
            json_object_set_new(counts, ssk_space_name(1U << place),
                                allocated(json_count(info->missing[place])));
    return counts;
}

static void print_index(const command_line *line, const char *path, ssk_index *index,
                        const ssk_index_info *info, const ssk_skips *skipped) {
    if (line->text[OPTION_JSON]) {
        json_t *list = allocated(json_array());
        for (size_t i = 0; i < skipped->count; i++)
            json_array_append_new(list,
                                  allocated(json_pack("{so so}", "path", json_text(skipped->skips[i].path),
                                                      "cause", json_text(skipped->skips[i].cause))));
        print_json(json_pack("{so ss si so so sb so so so so}", "path", json_path(path), "kind", "index",
                             "format", info->format, "entries", json_count(info->entries), "undescribed",
                             json_count(info->undescribed), "checked", line->text[OPTION_CHECK] != NULL,
                             "with", json_spaces(info->with), "missing", missing_as_json(info), "skipped",
                             list, "model", model_as_json(ssk_index_model(index))));
        return;
    }
    print_line("%s: index", path);
    print_line("format      %d", info->format);
    if (line->text[OPTION_CHECK])
        print_line("checked     no damage found");
    print_model(ssk_index_model(index), "index --rebuild would bring a better starter");
    print_line("entries     %zu", info->entries);
    print_spaces(info);
    if (info->undescribed)
        print_line("undescribed %zu", info->undescribed);
    print_skips(skipped);
}

static exit_code show_index(const command_line *line, const char *path) {
    ssk_index *index;
    ssk_index_info info;
    ssk_skips skipped = {0};
    PROCEED(outcome(ssk_index_open(path, &line->options, &index)));
    exit_code code = outcome(ssk_index_inspect(index, &info));
    if (code == EXIT_DONE && line->text[OPTION_CHECK])
        code = outcome(ssk_index_check(index));
    if (code == EXIT_DONE)
        code = outcome(ssk_index_list_skipped(index, NULL, SIZE_MAX, &skipped));
    if (code == EXIT_DONE)
        print_index(line, path, index, &info, &skipped);
    ssk_skips_free(&skipped);
    ssk_index_close(index);
    return code;
}

static exit_code run(const command_line *line) {
    const char *path = line->operands[0];
    ssk_file_kind kind;
    PROCEED(outcome(ssk_identify(path, &kind)));
    if (line->text[OPTION_CHECK]) /* damage may have made an index look like something else */
        return show_index(line, path);
    if (kind == SSK_FILE_SHAPE)
        return ssk_is_image(path) ? show_image(line, path) : show_shape(line, path);
    return kind == SSK_FILE_MODEL ? show_model(line, path) : show_index(line, path);
}

const command info_command = {
    .name = "info",
    .usage = "FILE",
    .summary = "Show what a shape, an image, a model or an index holds",
    .details = "A shape is measured in its file's own units and axes. For an index, it lists the files\n"
               "that were skipped, with their causes.",
    .least_operands = 1,
    .most_operands = 1,
    .options = TAKES(CHECK),
    .run = run};
