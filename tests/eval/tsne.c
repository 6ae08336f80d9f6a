/* The map keeps clusters apart, and follows its seed. */
#include "eval/tsne.h"

#include "base/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { COUNT = 90, CLUSTERS = 6, WIDTH = 16 };
static const ssk_options options = {.threads = 1};

static void each_nearest_neighbour_is_of_the_same_cluster(void **state) {
    (void)state;
    float rows[COUNT * WIDTH];
    ssk_place places[COUNT] = {0}, again[COUNT] = {0};
    random_stream random = random_seeded(1);
    for (int i = 0; i < COUNT * WIDTH; i++)
        rows[i] = (float)(i % WIDTH == i / WIDTH % CLUSTERS) + 0.05F * random_normal(&random);
    assert_int_equal(tsne_place(rows, COUNT, WIDTH, 3, &options, places), SSK_OK);
    assert_int_equal(tsne_place(rows, COUNT, WIDTH, 3, &options, again), SSK_OK);
    assert_memory_equal(places, again, sizeof places);
    for (int i = 0; i < COUNT; i++) {
        float nearest[2] = {INFINITY, INFINITY}; /* of another cluster; of its own */
        for (int j = 0; j < COUNT; j++) {
            float *least = &nearest[i % CLUSTERS == j % CLUSTERS];
            if (j != i)
                *least = fminf(*least, hypotf(places[i].x - places[j].x, places[i].y - places[j].y));
        }
        assert_true(nearest[1] < nearest[0]);
    }
}

static void equal_descriptors_stay_on_the_map(void **state) {
    (void)state;
    for (int count = 2; count <= 5; count++) {
        ssk_place places[5];
        assert_int_equal(tsne_place((float[]){1, 1, 1, 1, 1}, count, 1, 0, &options, places), SSK_OK);
        for (int i = 0; i < count; i++)
            assert_true(places[i].x >= 0 && places[i].x <= 1 && places[i].y >= 0 && places[i].y <= 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_nearest_neighbour_is_of_the_same_cluster),
                                       cmocka_unit_test(equal_descriptors_stay_on_the_map)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
