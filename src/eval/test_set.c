#include "eval/test_set.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/random.h"
#include "encode/encode.h"
#include "simd.h"

#include <math.h>
#include <string.h>

enum { LEFT_OUT = -1, LEAST_SHARE = 4 };

bool same_class_name(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " _-");
        b += strspn(b, " _-");
        if (c_tolower((unsigned char)*a) != c_tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

static ssk_status allocate_part(test_part *part, size_t capacity, size_t width) {
    part->entries = NEW(const dataset_entry *, capacity);
    part->paths = NEW(const char *, capacity);
    part->labels = NEW(int, capacity);
    part->descriptors = NEW(float, capacity *width);
    return part->entries && part->paths && part->labels && part->descriptors ? SSK_OK : SSK_NO_MEMORY;
}

static ssk_status choose_entries(test_part *part, size_t width) {
    const dataset *data = &part->data;
    size_t tests = 0;
    for (size_t i = 0; i < data->count; i++)
        tests += data->entries[i].split == SPLIT_TEST;
    TRY(allocate_part(part, tests ? tests : data->count, width));
    for (const dataset_entry *entry = data->entries; entry < data->entries + data->count; entry++)
        if (!tests || entry->split == SPLIT_TEST) {
            part->entries[part->count] = entry;
            part->paths[part->count] = entry->path;
            part->labels[part->count++] = entry->label;
        }
    return SSK_OK;
}

/* `target` may be `source`. */
static void append(test_part *target, const test_part *source, size_t item, size_t width) {
    size_t place = target->count++;
    memmove(target->descriptors + place * width, source->descriptors + item * width, width * sizeof(float));
    target->entries[place] = source->entries[item];
    target->paths[place] = source->paths[item];
    target->labels[place] = source->labels[item];
}

static void drop_left_out(test_part *part, size_t width) {
    size_t count = part->count;
    part->count = 0;
    for (size_t i = 0; i < count; i++)
        if (part->labels[i] != LEFT_OUT)
            append(part, part, i, width);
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
static ssk_status relabel_photos(test_set *tests) {
    const dataset *photos = &tests->photos.data;
    int *labels = NEW(int, photos->class_count);
    if (!labels)
        return SSK_NO_MEMORY;
    for (size_t i = 0; i < photos->class_count; i++)
        if ((labels[i] = find_class(&tests->shapes.data, photos->classes[i])) == LEFT_OUT)
            labels[i] = (int)(tests->shapes.data.class_count + i);
    for (size_t i = 0; i < tests->photos.count; i++)
        tests->photos.labels[i] = labels[tests->photos.labels[i]];
    free(labels);
    return SSK_OK;
}

static ssk_status keep_common_classes(test_set *tests) {
    enum { BOTH_SIDES = 3 };
    test_part *parts[] = {&tests->shapes, &tests->photos};
    size_t classes = tests->shapes.data.class_count + tests->photos.data.class_count;
    int *sides = NEW(int, classes);
    if (!sides)
        return SSK_NO_MEMORY;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < parts[side]->count; i++)
            sides[parts[side]->labels[i]] |= 1 << side;
    for (size_t i = 0; i < classes; i++)
        tests->classes_left_out += sides[i] != 0 && sides[i] != BOTH_SIDES;
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < parts[side]->count; i++)
            if (sides[parts[side]->labels[i]] != BOTH_SIDES)
                parts[side]->labels[i] = LEFT_OUT;
        drop_left_out(parts[side], tests->width);
    }
    free(sides);
    return tests->photos.count ? SSK_OK
                               : FAIL(SSK_DAMAGED,
                                      "no class has both test photos and test shapes: classes are "
                                      "matched by name, such as '%s' and '%s'",
                                      tests->photos.data.classes[0], tests->shapes.data.classes[0]);
}

static protocol_id usual_protocol(const dataset *shapes, bool photos) {
    if (photos)
        return shapes->layout == LAYOUT_MI3DOR ? PROTOCOL_MI3DOR : PROTOCOL_PHOTOS;
    switch (shapes->layout) {
    case LAYOUT_SHREC17:
        return PROTOCOL_SHREC17;
    case LAYOUT_MCB:
        return PROTOCOL_MCB;
    case LAYOUT_PSB:
        return PROTOCOL_PSB;
    default:
        return PROTOCOL_MODELNET;
    }
}

ssk_status test_set_open(const ssk_evaluation *evaluation, test_set *tests) {
    const ssk_model *encoder = tests->encoder;
    bool photos = evaluation->photos != NULL;
    tests->rerank = evaluation->rerank;
    tests->width = encoder ? (size_t)model_width(encoder->model) : tests->given->rows.columns;
    if (evaluation->protocol)
        TRY(protocol_find(evaluation->protocol, &tests->protocol));
    if (tests->protocol && tests->protocol->photos != photos)
        return FAIL(SSK_INVALID, "the protocol %s %s photos", tests->protocol->name,
                    photos ? "takes no" : "needs");
    if (photos && encoder && !model_describes_photos(encoder->model))
        return FAIL(SSK_INVALID, "this model describes only shapes, so it cannot be scored on photos");
    TRY(given_has_labels(tests->given)
            ? given_dataset(tests->given, tests->options, &tests->shapes.data)
            : dataset_open(evaluation->data, DATASET_CLASSES, tests->options, &tests->shapes.data));
    TRY(choose_entries(&tests->shapes, tests->width));
    if (!tests->protocol)
        tests->protocol = &protocols[usual_protocol(&tests->shapes.data, photos)];
    if (!photos)
        return SSK_OK;
    ssk_options as_photos = *tests->options;
    as_photos.views = false;
    TRY(dataset_open(evaluation->photos, DATASET_PHOTOS, &as_photos, &tests->photos.data));
    TRY(choose_entries(&tests->photos, tests->width));
    TRY(relabel_photos(tests));
    return keep_common_classes(tests);
}

static void rectify(float *descriptor, int width) {
    for (int i = 0; i < width; i++)
        descriptor[i] = MAX(descriptor[i], 0.0F);
    float length = sqrtf(simd.dot(descriptor, descriptor, width));
    for (int i = 0; length > 0 && i < width; i++)
        descriptor[i] /= length;
}

static ssk_status take_given(const test_set *tests, test_part *part) {
    size_t folder_length = common_folder_length(&part->data), taken = 0;
    for (size_t i = 0; i < part->count; i++) {
        float *descriptor = part->descriptors + i * tests->width;
        bool found;
        TRY(given_descriptor(tests->given, &part->data, part->entries[i], folder_length, descriptor, &found));
        taken += found;
        if (!found)
            part->labels[i] = LEFT_OUT;
        else if (tests->protocol->rectified)
            rectify(descriptor, (int)tests->width);
    }
    if (!taken)
        return FAIL(SSK_DAMAGED, "%s: no row's path is that of a test file, such as %s", tests->given->name,
                    *part->paths);
    for (size_t i = 0; i < part->count; i++)
        if (part->labels[i] == LEFT_OUT) {
            error_set("%s: has no row in %s", part->paths[i], tests->given->name);
            report_skipped(tests->options);
        }
    drop_left_out(part, tests->width);
    return SSK_OK;
}

ssk_status test_set_describe_part(const test_set *tests, test_part *part, const ssk_options *reading,
                                  size_t before, size_t total) {
    if (tests->given)
        return take_given(tests, part);
    encode_request request = {
        .count = part->count, .reading = reading, .shared = true, .before = before, .total = total};
    encoding result;
    ssk_status status = encode_files(tests->encoder, part->paths, request, &result);
    for (size_t i = 0; status == SSK_OK && i < part->count; i++) {
        float *descriptor = part->descriptors + i * result.width;
        if (result.outcomes[i].status != SSK_OK) {
            part->labels[i] = LEFT_OUT;
            continue;
        }
        memcpy(descriptor, encoded_vector(&result, result.outcomes[i].first_item),
               result.width * sizeof(float));
        if (tests->protocol->rectified)
            rectify(descriptor, (int)result.width);
    }
    drop_left_out(part, result.width);
    encoding_free(&result);
    return status;
}

ssk_status test_set_describe(test_set *tests) {
    size_t shapes = tests->shapes.count, total = shapes + tests->photos.count;
    TRY(test_set_describe_part(tests, &tests->shapes, &tests->shapes.data.options, 0, total));
    if (!tests->protocol->photos)
        return SSK_OK;
    TRY(test_set_describe_part(tests, &tests->photos, &tests->photos.data.options, shapes, total));
    return keep_common_classes(tests);
}

/* Fills `quotas`, which holds each class's size. With too many classes for all, the last ones get nothing. */
static void share_out(size_t *quotas, size_t classes, size_t limit, size_t least_size) {
    size_t total = 0, present = 0;
    for (size_t label = 0; label < classes; label++) {
        total += quotas[label];
        present += quotas[label] >= least_size;
    }
    if (total <= limit)
        return;
    size_t share = MAX(limit / MAX(present, 1), LEAST_SHARE);
    for (size_t label = 0; label < classes; label++) {
        quotas[label] = quotas[label] < least_size ? 0 : MIN(MIN(quotas[label], share), limit);
        limit -= quotas[label];
    }
}

ssk_status test_set_sample(const test_set *tests, const test_part *part, size_t limit, uint64_t seed,
                           test_part *sample) {
    size_t width = tests->width, classes = tests->shapes.data.class_count;
    *sample = (test_part){0};
    TRY(allocate_part(sample, limit, width));
    size_t *quotas = NEW(size_t, 2 * classes);
    if (!quotas)
        return SSK_NO_MEMORY;
    size_t *unseen = quotas + classes;
    for (size_t i = 0; i < part->count; i++)
        unseen[part->labels[i]] = ++quotas[part->labels[i]];
    share_out(quotas, classes, limit, tests->photos.count ? 1 : 2);
    random_stream random = random_seeded(seed);
    for (size_t i = 0; i < part->count; i++)
        if (random_below(&random, unseen[part->labels[i]]--) < quotas[part->labels[i]]) {
            quotas[part->labels[i]]--;
            append(sample, part, i, width);
        }
    free(quotas);
    return SSK_OK;
}

int test_set_ignored_label(const test_set *tests) {
    const char *name = tests->protocol->ignored_class;
    int label = name ? find_class(&tests->shapes.data, name) : LEFT_OUT;
    return label != LEFT_OUT && strcmp(tests->shapes.data.classes[label], name) == 0 ? label : LEFT_OUT;
}

static labelled_set labelled(const test_part *part) {
    return (labelled_set){part->descriptors, part->labels, part->count};
}

ranking_task test_set_task(const test_set *tests, const test_part *shapes) {
    return (ranking_task){.gallery = labelled(shapes),
                          .photos = labelled(&tests->photos),
                          .width = (int)tests->width,
                          .rerank = tests->rerank,
                          .fingerprinted = tests->encoder && tests->encoder->model->config.fingerprint};
}

void test_part_free(test_part *part) {
    dataset_free(&part->data);
    free(part->entries);
    free(part->paths);
    free(part->labels);
    free(part->descriptors);
}

void test_set_free(test_set *tests) {
    test_part_free(&tests->shapes);
    test_part_free(&tests->photos);
}
