/* A temporary working folder that holds an untrained model, in the file "model". */
#ifndef TESTS_INDEX_FIXTURE_H
#define TESTS_INDEX_FIXTURE_H

#include "base/memory.h"
#include "index/entries.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { WIDTH = 200 }; /* no multiple of a vector's length */

#define assert_ok(call)                                                                                      \
    do {                                                                                                     \
        if ((call) != SSK_OK)                                                                                \
            fail_msg("%s: %s", #call, error_message());                                                      \
    } while (0)

int enter_folder(void **state);
int leave_folder(void **state);
#define in_folder(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

void write_model(const char *path, uint64_t seed);
void write_tetrahedron(const char *path, double height);

/* One transaction on the file "index", which is made if need be. */
void begin_writing(index_file *file);
void end_writing(index_file *file);
/* The first number that a query of that file gives. */
int64_t number_from(const char *sql);

#endif
