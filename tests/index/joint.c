/* Ranking by names, looks and descriptors together. The entries' vectors are made to suit the queries. */
#include "fixture.h"

#include "base/options.h"
#include "base/random.h"
#include "index/joint.h"
#include "index/name_table.h"
#include "index/optional.h"
#include "simd.h"

enum { OTHERS = 300, PHOTO_SIDE = 48 };

static const char WORDS[] = "hinge";
static uint8_t pixels[PHOTO_SIDE][PHOTO_SIDE][3];
static const ssk_image PHOTO = {.pixels = **pixels, .width = PHOTO_SIDE, .height = PHOTO_SIDE, .channels = 3};
static float descriptor[WIDTH];
static criterion hinge, kind, part;

/* A random vector of unit length that has about this cosine with `aim`, which may be NULL. */
static void aim_at(const float *aim, float cosine, int width, random_stream *random, float *made) {
    float length = aim ? sqrtf(simd.dot(aim, aim, width)) : 0;
    for (int i = 0; i < width; i++)
        made[i] = sqrtf((1 - cosine * cosine) / (float)width) * random_normal(random) +
                  (aim ? cosine * aim[i] / length : 0);
    length = sqrtf(simd.dot(made, made, width));
    for (int i = 0; i < width; i++)
        made[i] /= length;
}

typedef struct {
    const char *path;
    float descriptor;       /* the cosine with that query */
    const criterion *looks; /* what its views are like */
    float likeness, part;
    float size;
} planted;

static void plant(index_file *file, planted entry) {
    content_hash hash = hash_bytes(entry.path, strlen(entry.path));
    random_stream random = random_seeded(hash.low);
    int width = optional_find(file, OPTIONAL_WORDS)->set.width;
    float whole[WIDTH], views[LOOK_VIEWS * LOOK_MOST_WIDTH], aspect[PHOTO_WIDTH];
    vector_place places[LOOK_VIEWS] = {0};
    aim_at(descriptor, entry.descriptor, WIDTH, &random, whole);
    aim_at(part.vectors, entry.part, PHOTO_WIDTH, &random, aspect);
    for (int view = 0; view < LOOK_VIEWS; view++)
        aim_at(entry.looks ? entry.looks->vectors : NULL, entry.likeness, width, &random,
               views + view * width);
    entry_vectors spaces[] = {{.space = SHAPES_SPACE, .count = 1, .places = places, .vectors = whole},
                              {.space = WORDS_SPACE, .count = LOOK_VIEWS, .places = places, .vectors = views},
                              {.space = PHOTOS_SPACE, .count = 1, .places = places, .vectors = aspect}};
    entry_item item = {.count = 1, .share = 1, .outline.mesh = hash.high};
    entry_content content = {.hash = hash,
                             .size = entry.size,
                             .items = &item,
                             .item_count = 1,
                             .spaces = spaces,
                             .space_count = COUNT_OF(spaces)};
    assert_ok(entry_store(file, entry.path, &content, &(int32_t){0}));
}

static void plant_all(const planted *entries, size_t count) {
    index_file file;
    begin_writing(&file);
    for (size_t i = 0; i < count; i++)
        plant(&file, entries[i]);
    assert_ok(database_end(&file.db, SSK_OK));
    assert_ok(names_file(&file.db, false));
    index_file_close(&file);
}
#define PLANT(...) plant_all((planted[]){__VA_ARGS__}, COUNT_OF(((planted[]){__VA_ARGS__})))

static ssk_status take_queries(void *index) {
    image photo = {.pixels = **pixels,
                   .width = PHOTO_SIDE,
                   .height = PHOTO_SIDE,
                   .full_width = PHOTO_SIDE,
                   .full_height = PHOTO_SIDE,
                   .reduction = 1};
    TRY(criterion_of_words(index, WORDS, &hinge));
    TRY(criterion_of_photographed_kind(index, &photo, &kind));
    return criterion_of_photographed_part(index, &photo, NULL, &part);
}

/* An index of entries that are like nothing. */
static ssk_index *open_collection(void) {
    random_stream random = random_seeded(1);
    index_file file;
    ssk_options options;
    ssk_index *index;
    hinge = kind = part = (criterion){0};
    aim_at(NULL, 0, WIDTH, &random, descriptor);
    memset(pixels, 200, sizeof pixels);
    for (int y = 14; y < 30; y++)
        memset(pixels[y][10], 40, 3 * (size_t)y);
    assert_ok(options_resolve(NULL, &options));
    begin_writing(&file);
    for (int place = OPTIONAL_WORDS; place <= OPTIONAL_PHOTOS; place++) {
        space_model model;
        assert_ok(OPTIONAL_SPACES[place].obtain(&options, &model));
        assert_ok(optional_add(&file, place, &model));
        space_model_free(&model);
    }
    for (int i = 0; i < OTHERS; i++) {
        char path[32];
        snprintf(path, sizeof path, "/others/thing_%d.stl", i);
        plant(&file, (planted){.path = path});
    }
    end_writing(&file);
    assert_ok(ssk_index_open("index", NULL, &index));
    assert_ok(index_read(index, take_queries, index));
    return index;
}

static void assert_order(ssk_index *index, ssk_query query, size_t count, const char *expected) {
    ssk_results results;
    char names[256] = "";
    assert_ok(ssk_search_query(index, &query, count, &results));
    for (size_t i = 0; i < results.count; i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? " " : "",
                 path_name(results.matches[i].path));
    assert_string_equal(names, expected);
    ssk_results_free(&results);
}

static void words_go_by_names_and_looks(void **state) {
    (void)state;
    ssk_index *index = open_collection();
    PLANT({"/a/part_0042", .looks = &hinge, .likeness = 0.9F, .size = 10},
          {"/a/hinge_1", .looks = &hinge, .likeness = 0.1F, .size = 10},
          {"/b/hinge_2", .looks = &hinge, .likeness = 0.9F, .size = 50},
          {"/b/hinge_3", .looks = &hinge, .likeness = -0.9F, .size = 50});
    assert_order(index, (ssk_query){.text = WORDS}, 3, "hinge_2 hinge_1 part_0042");
    assert_order(index, (ssk_query){.text = WORDS, .filter.folder = "/b"}, 9, "hinge_2 hinge_3");
    assert_order(index, (ssk_query){.text = WORDS, .filter.greatest_size = 20}, 9, "hinge_1 part_0042");
    assert_order(index, (ssk_query){.text = WORDS, .filter = {.has_least_score = true, .least_score = 0.75F}},
                 9, "hinge_2");

    /* Words beside a subject choose among what is about as like it. */
    PLANT({"/c/best", .descriptor = 0.9F}, {"/c/good_hinge", .descriptor = 0.85F});
    assert_order(index, (ssk_query){.descriptor = descriptor, .no_rerank = true}, 2, "best good_hinge");
    assert_order(index, (ssk_query){.descriptor = descriptor, .text = WORDS}, 2, "good_hinge best");
    ssk_index_close(index);
}

static void words_lean_on_their_best_results(void **state) {
    (void)state;
    ssk_index *index = open_collection();
    ssk_results plain, reranked;
    PLANT({"/a/hinge", .descriptor = 1, .looks = &hinge, .likeness = 0.5F});
    PLANT({"/b/stranger", .looks = &hinge, .likeness = 0.75F},
          {"/b/relative", .descriptor = 0.95F, .looks = &hinge, .likeness = 0.6F});
    ssk_query asked = {.text = WORDS, .filter.folder = "/b"};
    assert_order(index, asked, 2, "stranger relative");
    asked.filter.folder = NULL;
    assert_ok(ssk_search_query(index, &asked, 2, &reranked));
    assert_order(index, asked, 2, "hinge relative");
    asked.no_rerank = true;
    assert_ok(ssk_search_query(index, &asked, 2, &plain));
    assert_order(index, asked, 2, "hinge stranger");
    assert_true(plain.matches[0].score == reranked.matches[0].score);
    ssk_results_free(&plain);
    ssk_results_free(&reranked);
    ssk_index_close(index);
}

static void a_shape_goes_by_descriptors_and_looks(void **state) {
    (void)state;
    ssk_index *index = open_collection();
    ssk_entries query;
    ssk_results few, all;
    PLANT({"/a/query", .descriptor = 1, .looks = &hinge, .likeness = 1},
          {"/a/copy", .descriptor = 0.999F, .looks = &hinge, .likeness = 0},
          {"/a/shaped", .descriptor = 0.8F, .looks = &hinge, .likeness = 0.3F},
          {"/a/both", .descriptor = 0.7F, .looks = &hinge, .likeness = 0.98F},
          {"/a/looking", .descriptor = -0.2F, .looks = &hinge, .likeness = 1});
    assert_ok(ssk_index_find_path(index, "/a/query", &query));
    ssk_query asked = {.entry = query.entries->id, .without_self = true, .no_relations = true};
    assert_order(index, asked, 2, "copy both");
    asked.no_rerank = true;
    assert_order(index, asked, 2, "copy both");
    assert_order(index, (ssk_query){.descriptor = descriptor, .no_rerank = true}, 4,
                 "query copy shaped both");

    assert_ok(ssk_search_query(index, &asked, 4, &few));
    assert_ok(ssk_search_query(index, &asked, 1000, &all));
    assert_int_equal(all.count, OTHERS + 4);
    for (size_t i = 0; i < all.count; i++)
        assert_true((!i || all.matches[i].score <= all.matches[i - 1].score) &&
                    (i >= few.count || few.matches[i].score == all.matches[i].score));
    asked.filter = (ssk_filter){.has_least_score = true, .least_score = all.matches[1].score};
    assert_order(index, asked, 9, "copy both");
    ssk_results_free(&few);
    ssk_results_free(&all);
    ssk_entries_free(&query);
    ssk_index_close(index);
}

static void a_photo_finds_its_part_or_else_its_kind(void **state) {
    (void)state;
    ssk_index *index = open_collection();
    PLANT({"/a/kind", .looks = &kind, .likeness = 0.7F},
          {"/a/chance", .looks = &kind, .likeness = 0.45F, .part = 0.4F});
    assert_order(index, (ssk_query){.image = &PHOTO}, 1, "kind");
    PLANT({"/a/very_part", .looks = &kind, .likeness = 0.55F, .part = 0.95F});
    assert_order(index, (ssk_query){.image = &PHOTO}, 2, "very_part kind");
    ssk_index_close(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        in_folder(words_go_by_names_and_looks), in_folder(words_lean_on_their_best_results),
        in_folder(a_shape_goes_by_descriptors_and_looks), in_folder(a_photo_finds_its_part_or_else_its_kind)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
