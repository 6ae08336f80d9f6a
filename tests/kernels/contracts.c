/* With assertions built in, a call that breaks a kernel's contract stops the program in every tier. Each of
 * these calls would otherwise return, with a wrong result. */
#include "simd.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static float a[4096], b[4096];

static void stores_integers(const simd_kernels *tier) {
    tier->affine((simd_rows){a, 16, SIMD_S32}, simd_floats(b, 16), 1, 16, NULL);
}

static void pools_into_another_type(const simd_kernels *tier) {
    simd_window window = {.height = 2, .width = 2, .channels = 16, .size = 2, .stride = 2, .out_width = 1};
    tier->max_pool((simd_rows){a, 16, SIMD_BF16}, NULL, simd_floats(b, 16), &window, 0, 0, 1);
}

static void transposes_in_place(const simd_kernels *tier) { tier->transpose(a, 32, a, 32, 32, 32); }

static void overflows_a_scan(const simd_kernels *tier) {
    static const int8_t codes[1024];
    static const int16_t query[1024] = {INT16_MAX};
    tier->scan(codes, b, 1, 1024, query, a);
}

static bool traps(void (*call)(const simd_kernels *), const simd_kernels *tier) {
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        call(tier);
        _exit(0);
    }
    int ending;
    return waitpid(child, &ending, 0) == child && WIFSIGNALED(ending) &&
           (WTERMSIG(ending) == SIGILL || WTERMSIG(ending) == SIGTRAP);
}

int main(void) {
    static void (*const calls[])(const simd_kernels *) = {stores_integers, pools_into_another_type,
                                                          transposes_in_place, overflows_a_scan};
    int missed = 0;
    simd_kernels tier;
    for (int place = 0; simd_tier(place, &tier); place++)
        for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
            if (!traps(calls[i], &tier)) {
                printf("%s: wrong call %zu went through\n", tier.name, i);
                missed++;
            }
    return missed > 0;
}
