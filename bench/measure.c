/* Runs a command and writes its wall time and peak memory as JSON. Python cannot do this itself: a child's
 * peak starts at the size of its parent. */
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: measure REPORT PROGRAM [ARGUMENT]...\n", stderr);
        return 2;
    }
    double start = milliseconds();
    pid_t child;
    int status, problem = posix_spawn(&child, argv[2], NULL, NULL, argv + 2, environ);
    if (problem) {
        fprintf(stderr, "%s: %s\n", argv[2], strerror(problem));
        return 1;
    }
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0) {
        perror("wait4");
        return 1;
    }
    double elapsed = milliseconds() - start;
    FILE *report = fopen(argv[1], "w");
    if (report)
        fprintf(report, "{\"ms\": %.3f, \"peak_mb\": %.1f}\n", elapsed, (double)usage.ru_maxrss * 1024 / 1e6);
    if (!report || fclose(report) != 0) {
        perror(argv[1]);
        return 1;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
