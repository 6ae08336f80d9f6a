/* A flipped byte anywhere in an index gives an error or the right answer, and an update mends it. */
#include "fixture.h"

#include "base/random.h"

#include <fcntl.h>
#include <unistd.h>

enum { SHAPES = 12, FLIPS_A_PAGE = 12 };
static const char *const folders[] = {"parts", "other"};
static const ssk_options options = {.threads = 1};

static ssk_buffer make_index(void) {
    ssk_buffer sound;
    assert_ok(folder_create("parts"));
    assert_ok(folder_create("other"));
    for (int i = 0; i < SHAPES; i++) {
        char path[32];
        snprintf(path, sizeof path, "%s/%d.off", folders[i % 2], i);
        write_tetrahedron(path, 1 + i);
    }
    assert_ok(file_write("parts/bad.off", "OFF", 3, false));
    assert_ok(ssk_index_update("index", folders, 2, "model", false, &options, &(ssk_changes){0}));
    assert_ok(file_read("index", SIZE_MAX, &sound));
    return sound;
}

static void flip(const ssk_buffer *sound, size_t offset, int bits) {
    char byte = (char)(((const char *)sound->bytes)[offset] ^ bits);
    int descriptor = open("index", O_WRONLY);
    assert_true(pwrite(descriptor, &byte, 1, (off_t)offset) == 1 && close(descriptor) == 0);
}

/* Prints all that a filtered search, one by names, and the list of skipped files, say. */
static ssk_status ask(ssk_index *index, FILE *answer) {
    ssk_entries first;
    ssk_results results;
    ssk_skips skips;
    TRY(ssk_index_list(index, NULL, 1, &first));
    ssk_query query = {.entry = first.count ? first.entries->id : 1,
                       .filter = {.folder = "parts", .least_size = 4}};
    ssk_entries_free(&first);
    for (int i = 0; i < 2; i++) {
        TRY(ssk_search_query(index, i ? &(ssk_query){.text = "10 off"} : &query, SHAPES, &results));
        for (const ssk_match *match = results.matches; match < results.matches + results.count; match++)
            fprintf(answer, "%s %a %a\n", match->path, match->score, match->entry.size);
        ssk_results_free(&results);
    }
    TRY(ssk_index_list_skipped(index, NULL, SHAPES, &skips));
    for (size_t i = 0; i < skips.count; i++)
        fprintf(answer, "%s %s\n", skips.skips[i].path, skips.skips[i].cause);
    ssk_skips_free(&skips);
    return SSK_OK;
}

typedef struct {
    ssk_status asked, checked;
    char answer[4096];
} examination;

static examination examine(void) {
    examination result = {0};
    ssk_index *index;
    if ((result.asked = result.checked = ssk_index_open("index", &options, &index)) != SSK_OK)
        return result;
    FILE *answer = fmemopen(result.answer, sizeof result.answer, "w");
    result.asked = ask(index, answer);
    result.checked = ssk_index_check(index);
    fclose(answer);
    ssk_index_close(index);
    return result;
}

/* Most of a page is empty, so this chooses among the bytes that are not zero. */
static size_t byte_in_use(const ssk_buffer *sound, size_t page, random_stream *random) {
    const char *bytes = (const char *)sound->bytes + page * PAGE_BYTES;
    size_t used = 0, offset = 0;
    for (size_t i = 0; i < PAGE_BYTES; i++)
        used += bytes[i] != 0;
    for (size_t chosen = random_below(random, (uint32_t)used); !bytes[offset] || chosen--;)
        offset++;
    return page * PAGE_BYTES + offset;
}

static void a_flip_gives_an_error_or_the_right_answer(void **state) {
    (void)state;
    ssk_buffer sound = make_index();
    random_stream random = random_seeded(1);
    examination right = examine();
    assert_true(right.asked == SSK_OK && right.checked == SSK_OK && strstr(right.answer, "/parts/10.off"));
    for (size_t i = 0; i < sound.size / PAGE_BYTES * FLIPS_A_PAGE + 100; i++) {
        size_t offset =
            i < 100 ? i : byte_in_use(&sound, (i - 100) / FLIPS_A_PAGE, &random); /* first the header */
        flip(&sound, offset, 1 << random_below(&random, 8));
        examination found = examine();
        if (found.checked == SSK_OK || (found.asked == SSK_OK && strcmp(found.answer, right.answer) != 0))
            fail_msg("a flip at %zu goes unnoticed", offset);
        flip(&sound, offset, 0);
    }
    free(sound.bytes);
}

static void an_update_mends_any_page(void **state) {
    (void)state;
    ssk_buffer sound = make_index();
    random_stream random = random_seeded(2);
    examination right = examine();
    for (size_t page = 0; page < sound.size / PAGE_BYTES; page++) {
        ssk_changes changes;
        assert_ok(file_write("index", sound.bytes, sound.size, false));
        flip(&sound, page ? byte_in_use(&sound, page, &random) : PAGE_BYTES / 2, 0x10);
        assert_ok(ssk_index_update("index", folders, 2, "model", false, &options, &changes));
        assert_true(changes.repaired && changes.added + changes.updated == changes.lost &&
                    changes.skipped == 1);
        examination found = examine();
        assert_true(found.asked == SSK_OK && found.checked == SSK_OK);
        assert_string_equal(found.answer, right.answer);
    }
    free(sound.bytes);
}

static size_t offset_of(const ssk_buffer *sound, const void *bytes, size_t size) {
    const char *place = memmem(sound->bytes, sound->size, bytes, size);
    assert_non_null(place);
    return (size_t)(place - (const char *)sound->bytes);
}

static void what_cannot_be_mended_is_named(void **state) {
    (void)state;
    ssk_buffer sound = make_index(), model;
    ssk_changes changes;
    content_hash hash;
    assert_ok(file_read("model", SIZE_MAX, &model));
    size_t weight = offset_of(&sound, (const char *)model.bytes + model.size - 32, 32);
    flip(&sound, weight, 1);
    assert_int_equal(ssk_index_update("index", folders, 1, NULL, false, &options, &changes), SSK_DAMAGED);
    assert_non_null(strstr(ssk_last_error(), "copy of the model"));
    write_model("new", 2);
    assert_ok(ssk_index_update("index", folders, 2, "new", true, &options, &changes));
    assert_int_equal(examine().checked, SSK_OK);

    /* The page of the files' rows. Those of the folder that is not named are listed as skipped. */
    ssk_index *index;
    ssk_index_info info;
    assert_ok(file_write("index", sound.bytes, sound.size, false));
    assert_ok(file_hash("parts/0.off", &hash));
    flip(&sound, offset_of(&sound, &hash, sizeof hash), 1);
    assert_ok(ssk_index_repair("index", folders, 1, NULL, &options, &changes));
    assert_true(changes.lost == SHAPES && changes.added == SHAPES / 2);
    assert_ok(ssk_index_open("index", NULL, &index));
    assert_ok(ssk_index_inspect(index, &info));
    assert_true(info.entries == SHAPES / 2 && info.skipped == 1 + SHAPES / 2);
    ssk_index_close(index);
    free(model.bytes);
    free(sound.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {in_folder(a_flip_gives_an_error_or_the_right_answer),
                                       in_folder(an_update_mends_any_page),
                                       in_folder(what_cannot_be_mended_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
