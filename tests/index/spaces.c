/* An index of several spaces, whose files have several items and several views of each. */
#include "fixture.h"

#include "base/paths.h"
#include "base/random.h"
#include "index/catalogue.h"
#include "index/hits.h"
#include "simd.h"

#include <math.h>
#include <unistd.h>

enum { ITEMS = 3, VIEWS = 2, PER_FILE = ITEMS * VIEWS, FILES = 1500, BEST = 20 };

static float rows[FILES][PER_FILE][WIDTH];
static vector_place places[PER_FILE];
static ssk_model *other_model;

/* A file's vectors are alike, so that one file could fill a search's results. */
static void make_rows(void) {
    random_stream random = random_seeded(1);
    for (int f = 0; f < FILES; f++)
        for (uint32_t v = 0; v < PER_FILE; v++) {
            float *row = rows[f][v];
            random_stream centre = random_seeded(100 + (uint64_t)f);
            for (int c = 0; c < WIDTH; c++)
                row[c] = random_normal(&centre) + 0.3F * random_normal(&random);
            float length = sqrtf(simd.dot(row, row, WIDTH));
            for (int c = 0; c < WIDTH; c++)
                row[c] /= length;
            places[v] = (vector_place){.item = v / VIEWS, .view = v % VIEWS};
        }
}

static void add_sides_space(index_file *file, int bits) {
    write_model("other", 2);
    assert_ok(encoder_open("other", NULL, &other_model));
    assert_ok(space_add(file, &(space_kind){.name = "sides",
                                            .number = FIRST_OPTIONAL_NUMBER,
                                            .model = space_model_of(other_model->model),
                                            .bits = bits,
                                            .chunk_bytes = 1000}));
}

static entry_vectors sides_of(int f) {
    return (entry_vectors){.space = "sides", .count = PER_FILE, .places = places, .vectors = rows[f][0]};
}

typedef struct {
    ssk_index *index;
    const char *space;
    hit_query query;
    ssk_results *results;
} space_search;

static ssk_status list_hits(void *user) {
    space_search *s = user;
    finder from;
    hit_list hits;
    if (!(s->query.space = space_named(&s->index->file, s->space)))
        return SSK_INVALID;
    assert_ok(finder_start(&from, s->index, &(ssk_filter){0}, false));
    assert_ok(hits_find(&from, &s->query, &hits));
    *s->results = (ssk_results){.matches = NEW(ssk_match, hits.count), .count = hits.count};
    for (size_t i = 0; i < hits.count; i++) {
        ssk_match *match = &s->results->matches[i];
        assert_ok(catalogue_entry(s->index, hits.items[i].key, &match->entry));
        match->path = match->entry.path;
        match->score = hits.items[i].score;
        match->part = hits.items[i].place.item;
    }
    free(hits.items);
    finder_free(&from);
    return SSK_OK;
}

static ssk_status search_space(ssk_index *index, const char *name, const float *vector, size_t count,
                               ssk_results *results) {
    space_search s = {.index = index,
                      .space = name,
                      .query = {.vector = vector, .count = count, .least_score = -INFINITY},
                      .results = results};
    return index_read(index, list_hits, &s);
}

static ssk_status search_sides(ssk_index *index, const float *vector, size_t count, ssk_results *results) {
    return search_space(index, "sides", vector, count, results);
}

static float best_score(int f, const float *query) {
    float best = -INFINITY;
    for (int v = 0; v < PER_FILE; v++)
        best = fmaxf(best, simd.dot(query, rows[f][v], WIDTH));
    return best;
}

/* Every fifth file has not been described in the space yet. */
static void assert_best_files(ssk_index *index, const float *query, float tolerance) {
    ssk_results results;
    bool listed[FILES] = {0};
    assert_ok(search_sides(index, query, BEST, &results));
    assert_int_equal(results.count, BEST);
    for (size_t i = 0; i < BEST; i++) {
        int f = (int)strtol(results.matches[i].path + 1, NULL, 10);
        assert_true(f % 5 && !listed[f] &&
                    fabsf(results.matches[i].score - best_score(f, query)) <= tolerance);
        listed[f] = true;
    }
    for (int f = 0; f < FILES; f++)
        assert_true(listed[f] || f % 5 == 0 ||
                    best_score(f, query) <= results.matches[BEST - 1].score + tolerance);
    ssk_results_free(&results);
}

static void assert_best_with_either(ssk_index *index, const float *two, float tolerance) {
    ssk_results results;
    space_search s = {.index = index,
                      .space = "sides",
                      .query = {.vector = two, .more_vectors = 1, .count = BEST, .least_score = -INFINITY},
                      .results = &results};
    assert_ok(index_read(index, list_hits, &s));
    assert_int_equal(results.count, BEST);
    for (size_t i = 0; i < BEST; i++) {
        size_t better = 0, as_good = 0;
        for (int f = 0; f < FILES; f++) {
            float lead = fmaxf(best_score(f, two), best_score(f, two + WIDTH)) - results.matches[i].score;
            better += f % 5 && lead > tolerance;
            as_good += f % 5 && lead >= -tolerance;
        }
        assert_true(better <= i && as_good > i);
    }
    ssk_results_free(&results);
}

static void a_file_appears_once_by_its_best_vector(void **state) {
    (void)state;
    const struct {
        int bits;
        float tolerance;
    } kinds[] = {{32, 0}, {16, 2e-5F}, {8, 5e-3F}};
    make_rows();
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        index_file file;
        ssk_index *index;
        begin_writing(&file);
        add_sides_space(&file, kinds[k].bits);
        for (int f = 0; f < FILES; f++) {
            char path[16];
            int32_t key;
            entry_vectors sides = sides_of(f);
            snprintf(path, sizeof path, "/%d", f);
            assert_ok(entry_store(&file, path, &(entry_content){.spaces = &sides, .space_count = f % 5 != 0},
                                  &key));
        }
        end_writing(&file);
        assert_ok(ssk_index_open("index", &(ssk_options){.threads = 2}, &index));
        for (int q = 0; q < 10; q++)
            assert_best_files(index, rows[q * 97][q % PER_FILE], kinds[k].tolerance);
        float two[2][WIDTH];
        memcpy(two[0], rows[1][0], sizeof *two);
        memcpy(two[1], rows[502][1], sizeof *two);
        assert_best_with_either(index, (const float *)two, kinds[k].tolerance);
        assert_ok(ssk_index_check(index));
        ssk_index_close(index);
        encoder_free(other_model);
        assert_int_equal(unlink("index"), 0);
    }
}

/* ---- With real files ---- */

/* Gives the plate three items, each with a vector among the shapes or the parts, and two among the sides. */
static void divide_plate(void) {
    index_file file;
    char path[PATH_MAX];
    entry_source source = {0};
    entry_content whole;
    begin_writing(&file);
    add_sides_space(&file, 16);
    assert_non_null(realpath("parts/plate.off", path));
    assert_ok(entry_key_of_path(&file.db, path, &source.key));
    assert_ok(entry_load(&file, &source, &whole));
    entry_content divided = whole;
    divided.items = (entry_item[ITEMS]){{.count = 1, .extent = {3, 2, 1}, .volume = 1},
                                        {.number = 1, .name = "nut", .count = 4, .geometry = {.low = 1}},
                                        {.number = 2, .count = 1, .geometry = {.low = 2}}};
    divided.item_count = ITEMS;
    divided.spaces = (entry_vectors[]){*whole.spaces,
                                       {.space = PARTS_SPACE,
                                        .read_with = whole.spaces->read_with,
                                        .count = ITEMS - 1,
                                        .places = (vector_place[]){{.item = 1}, {.item = 2}},
                                        .vectors = rows[0][1]},
                                       sides_of(1)};
    divided.space_count = 3;
    assert_ok(entry_store(&file, path, &divided, &source.key));
    end_writing(&file);
    entry_content_free(&whole);
    free(source.path);
}

/* The files that hold the plate's last part are all that the parts and the sides have. */
static void assert_plates(ssk_index *index, size_t files, size_t plates) {
    ssk_results shapes, parts, sides;
    assert_ok(search_space(index, PARTS_SPACE, rows[0][2], 10, &parts));
    assert_ok(ssk_search_reranked(index, rows[0][2], 10, &shapes));
    assert_ok(search_sides(index, rows[1][PER_FILE - 1], 10, &sides));
    assert_true(shapes.count == files && parts.count == plates && sides.count == plates);
    for (size_t i = 0; i < plates; i++)
        assert_true(parts.matches[i].score > 0.9999 && parts.matches[i].part == 2);
    ssk_results_free(&parts);
    for (size_t i = 0; i < plates; i++)
        assert_true(strstr(sides.matches[i].path, "plate") &&
                    sides.matches[i].score == sides.matches->score && sides.matches[i].score > 0.9999);
    ssk_results_free(&shapes);
    ssk_results_free(&sides);
    assert_ok(ssk_index_check(index));
    assert_int_equal(number_from("SELECT count(*) FROM items"), files + plates * (ITEMS - 1));
}

static ssk_changes update(void) {
    ssk_changes changes;
    assert_ok(ssk_index_update("index", (const char *[]){"parts"}, 1, "model", false, NULL, &changes));
    return changes;
}

static void two_spaces_are_searched_updated_pruned_and_checked(void **state) {
    (void)state;
    ssk_index *index;
    index_file file;
    make_rows();
    assert_ok(folder_create("parts"));
    write_tetrahedron("parts/a.off", 1);
    write_tetrahedron("parts/plate.off", 2);
    write_tetrahedron("parts/z.off", 3);
    update();
    assert_ok(ssk_index_open("index", NULL, &index));
    divide_plate();
    assert_true(number_from("SELECT count(*) FROM chunks") > 10);
    assert_plates(index, 3, 1);
    assert_int_equal(update().unchanged, 3);

    write_tetrahedron("parts/plate copy.off", 2);
    assert_int_equal(update().added, 1);
    assert_plates(index, 4, 2);

    /* A repair carries it all over. */
    begin_writing(&file);
    assert_ok(database_execute(&file.db, "UPDATE totals SET files = 9"));
    end_writing(&file);
    assert_int_equal(ssk_index_check(index), SSK_DAMAGED);
    assert_ok(ssk_index_repair("index", (const char *[]){"parts"}, 1, NULL, NULL, &(ssk_changes){0}));
    assert_plates(index, 4, 2);

    static const char NUMBERS_OF_Z[] = "SELECT key << 32 | vectors.id FROM files, vectors"
                                       " WHERE owner = key AND CAST(path AS TEXT) LIKE '%/z.off'";
    int64_t numbers = number_from(NUMBERS_OF_Z);
    assert_int_equal(unlink("parts/a.off") || unlink("parts/plate.off"), 0);
    assert_int_equal(update().removed, 2);
    assert_plates(index, 2, 1);
    assert_true(numbers && number_from(NUMBERS_OF_Z) == numbers);

    begin_writing(&file);
    assert_int_equal(space_drop(&file, file.spaces), SSK_INVALID);
    assert_ok(space_drop(&file, space_named(&file, "sides")));
    end_writing(&file);
    ssk_results results;
    assert_int_equal(search_sides(index, rows[1][0], 1, &results), SSK_INVALID);
    assert_int_equal(number_from("SELECT count(*) FROM vectors"), 1 + ITEMS);
    assert_ok(ssk_index_check(index));

    write_tetrahedron("parts/plate copy.off", 7);
    assert_int_equal(update().updated, 1);
    assert_true(number_from("SELECT count(*) FROM vectors") == 2 &&
                number_from("SELECT count(*) FROM items") == 2);
    assert_ok(ssk_index_check(index));
    ssk_index_close(index);
    encoder_free(other_model);
}

int main(void) {
    const struct CMUnitTest tests[] = {in_folder(a_file_appears_once_by_its_best_vector),
                                       in_folder(two_spaces_are_searched_updated_pruned_and_checked)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
