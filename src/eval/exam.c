#include "eval/exam.h"

#include "base/memory.h"
#include "net/describe.h"
#include "simd.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LEFT_OUT = -1 };

bool same_class_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " _-");
        b += strspn(b, " _-");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

static ssk_status open_part(const char *path, dataset_kind kind, const ssk_options *options, exam_part *part) {
    const dataset *data = &part->data;
    TRY(dataset_open(path, kind, options, &part->data));
    part->entries = NEW(const dataset_entry *, data->count);
    part->paths = NEW(const char *, data->count);
    part->labels = NEW(int, data->count);
    if (!part->entries || !part->paths || !part->labels)
        return SSK_NO_MEMORY;
    bool has_test = false;
    for (size_t i = 0; i < data->count; i++)
        has_test |= data->entries[i].split == SPLIT_TEST;
    for (const dataset_entry *entry = data->entries; entry < data->entries + data->count; entry++)
        if (!has_test || entry->split == SPLIT_TEST) {
            part->entries[part->count] = entry;
            part->paths[part->count] = entry->path;
            part->labels[part->count++] = entry->label;
        }
    return SSK_OK;
}

static void drop_left_out(exam_part *part, size_t width) {
    size_t kept = 0;
    for (size_t i = 0; i < part->count; i++) {
        if (part->labels[i] == LEFT_OUT)
            continue;
        if (part->descriptors)
            memmove(part->descriptors + kept * width, part->descriptors + i * width, width * sizeof(float));
        part->entries[kept] = part->entries[i];
        part->paths[kept] = part->paths[i];
        part->labels[kept++] = part->labels[i];
    }
    part->count = kept;
}

/* The place among `classes` of the very same name, or else of a like one, or else LEFT_OUT. */
static int find_class(const dataset *classes, const char *name) {
    int found = LEFT_OUT;
    for (size_t i = 0; i < classes->class_count; i++)
        if (strcmp(classes->classes[i], name) == 0 ||
            (found == LEFT_OUT && same_class_name(classes->classes[i], name)))
            found = (int)i;
    return found;
}

/* Gives the photos the shapes' labels, and numbers their other classes after those. */
static ssk_status relabel_photos(exam *e) {
    const dataset *photos = &e->photos.data;
    int *labels = NEW(int, photos->class_count);
    if (!labels)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < photos->class_count; i++)
        if ((labels[i] = find_class(&e->shapes.data, photos->classes[i])) == LEFT_OUT)
            labels[i] = (int)(e->shapes.data.class_count + i);
    for (size_t i = 0; i < e->photos.count; i++)
        e->photos.labels[i] = labels[e->photos.labels[i]];
    free(labels);
    return SSK_OK;
}

static ssk_status keep_common_classes(exam *e) {
    enum { BOTH_SIDES = 3 };
    exam_part *parts[] = {&e->shapes, &e->photos};
    size_t classes = e->shapes.data.class_count + e->photos.data.class_count;
    int *sides = NEW(int, classes);
    if (!sides)
        return SSK_NO_MEMORY;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < parts[side]->count; i++)
            sides[parts[side]->labels[i]] |= 1 << side;
    for (size_t i = 0; i < classes; i++)
        e->classes_left_out += sides[i] != 0 && sides[i] != BOTH_SIDES;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < parts[side]->count; i++)
            if (sides[parts[side]->labels[i]] != BOTH_SIDES)
                parts[side]->labels[i] = LEFT_OUT;
        drop_left_out(parts[side], (size_t)model_width(e->model));
    }
    free(sides);
    return e->photos.count ? SSK_OK
                           : FAIL(SSK_DAMAGED, "no class has both test photos and test shapes: classes are "
                                               "matched by name, such as '%s' and '%s'",
                                  e->photos.data.classes[0], e->shapes.data.classes[0]);
}

static protocol_id usual_protocol(const dataset *shapes, bool photos) {
    (void)shapes;
    return photos ? PROTOCOL_PHOTOS : PROTOCOL_MODELNET;
}

ssk_status exam_open(ssk_model *model, const ssk_evaluation *evaluation, exam *e) {
    bool photos = evaluation->photos != NULL;
    *e = (exam){.model = model, .rerank = evaluation->rerank};
    if (evaluation->protocol)
        TRY(protocol_find(evaluation->protocol, &e->protocol));
    if (e->protocol && e->protocol->photos != photos)
        return FAIL(SSK_INVALID, "the protocol %s %s photos", e->protocol->name, photos ? "takes no" : "needs");
    TRY(open_part(evaluation->data, DATASET_CLASSES, &model->options, &e->shapes));
    if (!e->protocol)
        e->protocol = &protocols[usual_protocol(&e->shapes.data, photos)];
    if (!photos)
        return SSK_OK;
    ssk_options as_photos = model->options;
    as_photos.views = false;
    TRY(open_part(evaluation->photos, DATASET_PHOTOS, &as_photos, &e->photos));
    TRY(relabel_photos(e));
    return keep_common_classes(e);
}

static void rectify(float *descriptor, int width) {
    for (int i = 0; i < width; i++)
        descriptor[i] = MAX(descriptor[i], 0.0F);
    float length = sqrtf(simd.dot(descriptor, descriptor, width));
    for (int i = 0; length > 0 && i < width; i++)
        descriptor[i] /= length;
}

static ssk_status describe_part(const exam *e, exam_part *part, size_t before, size_t total) {
    size_t width = (size_t)model_width(e->model);
    describe_batch batch = {.paths = part->paths,
                            .count = part->count,
                            .descriptors = part->descriptors = NEW(float, part->count *width),
                            .described = NEW(bool, part->count),
                            .before = before,
                            .total = total};
    ssk_status status =
        batch.descriptors && batch.described ? describe_files(e->model, &batch) : SSK_NO_MEMORY;
    for (size_t i = 0; status == SSK_OK && i < part->count; i++)
        if (!batch.described[i])
            part->labels[i] = LEFT_OUT;
        else if (e->protocol->rectified)
            rectify(part->descriptors + i * width, (int)width);
    drop_left_out(part, width);
    free(batch.described);
    return status;
}

ssk_status exam_describe(exam *e) {
    size_t shapes = e->shapes.count, total = shapes + e->photos.count;
    TRY(describe_part(e, &e->shapes, 0, total));
    if (!e->protocol->photos)
        return SSK_OK;
    TRY(describe_part(e, &e->photos, shapes, total));
    return keep_common_classes(e);
}

static labelled_set labelled(const exam_part *part) {
    return (labelled_set){part->descriptors, part->labels, part->count};
}

ranking_task exam_task(const exam *e) {
    return (ranking_task){labelled(&e->shapes), labelled(&e->photos), model_width(e->model), e->rerank};
}

static void free_part(exam_part *part) {
    dataset_free(&part->data);
    free(part->entries);
    free(part->paths);
    free(part->labels);
    free(part->descriptors);
}

void exam_free(exam *e) {
    free_part(&e->shapes);
    free_part(&e->photos);
}
