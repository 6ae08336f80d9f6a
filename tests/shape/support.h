/* What the shape tests share. Each runs in a scratch folder of its own. */
#ifndef TESTS_SHAPE_SUPPORT_H
#define TESTS_SHAPE_SUPPORT_H

#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "geometry/shape.h"
#include "shapeseek.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

int enter_scratch(void **state);
int leave_scratch(void **state);
#define RUN_IN_SCRATCH(tests) cmocka_run_group_tests(tests, enter_scratch, leave_scratch)

void expect_ok(ssk_status status);
void write_text(const char *path, const char *text);

/* `measure` is a mesh's area, or minus a cloud's count of points. */
ssk_shape_info expect_shape(const char *path, double measure, vector3 extent);
/* The message must be one line that starts with the path and holds `cause`. */
void expect_refusal(const char *path, ssk_status status, const char *cause);

#endif
