/* Which names words find, and that FTS5 and the reading of unfiled entries agree. */
#include "fixture.h"

#include "base/random.h"
#include "index/joint_search.h"
#include "index/name_table.h"
#include "index/places.h"

enum { ANSWER_SIZE = 16384 };

/* `part` may be NULL. */
static void store(index_file *file, const char *name, const char *part) {
    char path[PATH_MAX];
    entry_item items[2] = {{.number = 0}, {.number = 1}};
    snprintf(items[1].name, sizeof items[1].name, "%s", part ? part : "");
    assert_ok(entry_store(file, path_print(path, "/home/%s", name),
                          &(entry_content){.items = items, .item_count = part ? 2 : 1}, &(int32_t){0}));
}

static void file_names(void) {
    index_file file;
    assert_ok(index_file_open(&file, "index", DATABASE_WRITE, VERIFY_ALL));
    assert_ok(names_file(&file.db, false));
    index_file_close(&file);
}

/* Prints each result as PATH or PATH:PART, with a bar after it. */
static const char *ask(ssk_index *index, const char *text, bool with_scores, char answer[ANSWER_SIZE]) {
    ssk_results results = {0};
    assert_ok(search_words(index, &(ssk_query){.text = text}, SIZE_MAX, &results));
    FILE *stream = fmemopen(answer, ANSWER_SIZE, "w");
    *answer = '\0';
    for (const ssk_match *match = results.matches; match < results.matches + results.count; match++) {
        fprintf(stream, "%s%s%s|", match->path + strlen("/home/"), match->part ? ":" : "", match->part_name);
        if (with_scores)
            fprintf(stream, "%.3f|", match->score);
    }
    fclose(stream);
    ssk_results_free(&results);
    return answer;
}

static const char *const NAMES[][2] = {{"spool/holder.stl"},
                                       {"spool holder/arm.stl"},
                                       {"printer.step", "Spool-Holder"},
                                       {"big_spool_holder.stl"},
                                       {"SpoolHolder.stl"},
                                       {"spool.3mf", "belt holder"},
                                       {"pack.zip/hinges/leaf.obj"},
                                       {"bearing.stl"},
                                       {"spring.stl"},
                                       {"M3x8_screw.stl"},
                                       {"M8x3_screw.stl"},
                                       {"NEMA17Mount.stl"},
                                       {"part_0042.stl"},
                                       {"voron2.4.stl"},
                                       {"voron4.2.stl"},
                                       {"XYJoint.stl"},
                                       {"PCBclip.stl"},
                                       {"threeLEDs.stl"},
                                       {"iPhoneDock.stl"},
                                       {"tool_head.stl"},
                                       {"z_endstop.stl"},
                                       {"ENDSTOP.stl"},
                                       {"batteries.stl"},
                                       {"box.stl"},
                                       {"shelves.stl"},
                                       {"glass.stl"},
                                       {"cubes.stl"},
                                       {"Caf\u00e9.stl"},
                                       {"Tu\u0308rgriff.stl"},
                                       {"Stra\u00dfe_S\u00f8ren.stl"},
                                       {"ШестерняБольшая.stl"},
                                       {"ΤΡΟΧΟΣ.stl"},
                                       {"大型齿轮箱v2.stl"},
                                       {"轮齿.stl"},
                                       {"スプールホルダー.stl"},
                                       {"기어박스.stl"},
                                       {"ที่วางโทรศัพท์.stl"},
                                       {"पहिया.stl"},
                                       {"bad\xe9\xff"
                                        "byte.stl"},
                                       {"near_or_not.stl"},
                                       {"drive_a_left.stl"},
                                       {"drive_b_left.stl"}};

static const char HOLDERS[] =
    "SpoolHolder.stl|big_spool_holder.stl|spool.3mf:belt holder|spool/holder.stl|printer.step:Spool-Holder|"
    "spool holder/arm.stl|";

static const char *const ANSWERS[][2] = {{"spool holder", HOLDERS},
                                         {"  HOLDERS, spools ", HOLDERS},
                                         {"a holder for the spool", HOLDERS},
                                         {"SpoolHolder", HOLDERS},
                                         {"\"spool\" -holder* ^(", HOLDERS},
                                         {"spool zebra", ""},
                                         {"home", ""},
                                         {"hinge pack", "pack.zip/hinges/leaf.obj|"},
                                         {"leaves OBJ", "pack.zip/hinges/leaf.obj|"},
                                         {"bear", ""},
                                         {"ring", ""},
                                         {"cub", ""},
                                         {"glas", ""},
                                         {"m3", "M3x8_screw.stl|"},
                                         {"screw M8×3", "M8x3_screw.stl|"},
                                         {"mount nema17", "NEMA17Mount.stl|"},
                                         {"42", "part_0042.stl|"},
                                         {"part_0042.stl", "part_0042.stl|"},
                                         {"voron 2,4", "voron2.4.stl|"},
                                         {"joint xy", "XYJoint.stl|"},
                                         {"clip pcb", "PCBclip.stl|"},
                                         {"led", "threeLEDs.stl|"},
                                         {"iphone", "iPhoneDock.stl|"},
                                         {"IPHONEDOCK", "iPhoneDock.stl|"},
                                         {"toolheads", "tool_head.stl|"},
                                         {"end stop", "ENDSTOP.stl|z_endstop.stl|"},
                                         {"eNdStOp", "ENDSTOP.stl|z_endstop.stl|"},
                                         {"battery", "batteries.stl|"},
                                         {"boxes", "box.stl|"},
                                         {"shelf", "shelves.stl|"},
                                         {"glasses", "glass.stl|"},
                                         {"CAFE\u0301", "Caf\u00e9.stl|"},
                                         {"cafes", "Caf\u00e9.stl|"},
                                         {"t\u00fcrgriff", "Tu\u0308rgriff.stl|"},
                                         {"soren STRASSE", "Stra\u00dfe_S\u00f8ren.stl|"},
                                         {"шестерня", "ШестерняБольшая.stl|"},
                                         {"τροχός", "ΤΡΟΧΟΣ.stl|"},
                                         {"齿轮", "大型齿轮箱v2.stl|"},
                                         {"箱　Ｖ２", "大型齿轮箱v2.stl|"},
                                         {"ﾎﾙﾀﾞｰ", "スプールホルダー.stl|"},
                                         {"ホルター", ""},
                                         {"박스", "기어박스.stl|"},
                                         {"바", ""},
                                         {"โทรศัพท์", "ที่วางโทรศัพท์.stl|"},
                                         {"पहिया", "पहिया.stl|"},
                                         {"byte", "bad\xe9\xff"
                                                  "byte.stl|"},
                                         {"NEAR(or NOT)", "near_or_not.stl|"},
                                         {"box OR glass", ""},
                                         {"own:box", ""},
                                         {"drive a left", "drive_a_left.stl|"},
                                         {"*", ""},
                                         {"", ""}};

static void words_find_their_names(void **state) {
    (void)state;
    index_file file;
    ssk_index *index;
    char answer[ANSWER_SIZE];
    begin_writing(&file);
    assert_ok(root_remember(&file.db, "/home"));
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        store(&file, NAMES[i][0], NAMES[i][1]);
    end_writing(&file);
    assert_ok(ssk_index_open_lazily("index", NULL, &index));
    for (int is_filed = 0; is_filed < 2; is_filed++, file_names())
        for (size_t i = 0; i < COUNT_OF(ANSWERS); i++)
            if (strcmp(ask(index, ANSWERS[i][0], false, answer), ANSWERS[i][1]) != 0)
                fail_msg("'%s' finds '%s' (filed: %d)", ANSWERS[i][0], answer, is_filed);
    assert_int_equal(index->model_count, 0);
    assert_non_null(ssk_index_model(index));
    ssk_index_close(index);
}

static const char *random_words(random_stream *random, int count, char text[64]) {
    static const char *const pieces[] = {"gear", "Box", "es", "_",  " ",       "M",
                                         "3",    "0",   "齿", "轮", "e\u0301", "."};
    for (char *next = text; count--;)
        next = stpcpy(next, pieces[random_below(random, COUNT_OF(pieces))]);
    return text;
}

/* Keys are used again, and a part changes its name, while the table still has the old terms. */
static void filing_changes_no_answer(void **state) {
    (void)state;
    enum { FILES = 60, QUERIES = 40 };
    static char names[FILES][160], texts[QUERIES][64], before[QUERIES][ANSWER_SIZE], after[ANSWER_SIZE];
    random_stream random = random_seeded(1);
    size_t answered = 0;
    for (int i = 0; i < FILES; i++)
        snprintf(names[i], sizeof *names, "%s/%s.stl", random_words(&random, 2, (char[64]){0}),
                 random_words(&random, 5, (char[64]){0}));
    for (int round = 0; round < 4; round++) {
        index_file file;
        ssk_index *index;
        begin_writing(&file);
        assert_ok(root_remember(&file.db, "/home"));
        for (int i = 0; i < FILES; i++) {
            const char *name = names[random_below(&random, FILES)];
            if (random_below(&random, 3))
                store(&file, name, random_words(&random, 3, (char[64]){0}));
            else
                assert_ok(
                    entry_remove(&file, path_print((char[PATH_MAX]){0}, "/home/%s", name), &(size_t){0}));
        }
        end_writing(&file);
        assert_ok(ssk_index_open_lazily("index", NULL, &index));
        for (int i = 0; i < QUERIES; i++)
            answered += *ask(index, random_words(&random, 1 + i % 3, texts[i]), true, before[i]) != '\0';
        assert_ok(ssk_index_check(index));
        file_names();
        for (int i = 0; i < QUERIES; i++)
            assert_string_equal(ask(index, texts[i], true, after), before[i]);
        assert_ok(ssk_index_check(index));
        ssk_index_close(index);
    }
    assert_true(answered > QUERIES);
}

static void a_check_notices_a_missing_name(void **state) {
    (void)state;
    index_file file;
    ssk_index *index;
    begin_writing(&file);
    store(&file, "hinge.stl", NULL);
    assert_ok(database_run(&file.db, "DELETE FROM unfiled", NULL));
    end_writing(&file);
    assert_ok(ssk_index_open("index", NULL, &index));
    assert_int_equal(ssk_index_check(index), SSK_DAMAGED);
    ssk_index_close(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {in_folder(words_find_their_names), in_folder(filing_changes_no_answer),
                                       in_folder(a_check_notices_a_missing_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
