#include "base/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Where one version of cgroups keeps a limit. Version 2 has no controller in its paths. */
typedef struct {
    const char *controller, *limit, *period;
} limit_files;

/* A file of "LIMIT" or "LIMIT PERIOD", as their ratio. "max" and -1 mean no limit. */
static double read_limit(const char *controller, const char *group, const char *name) {
    char path[PATH_MAX + 64], line[64] = "", *rest;
    snprintf(path, sizeof path, "/sys/fs/cgroup/%s%s/%s", controller, group, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    bool read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    long long limit = strtoll(line, &rest, 10), period = strtoll(rest, NULL, 10);
    return read && limit > 0 ? (double)limit / (double)(period > 0 ? period : 1) : INFINITY;
}

/* This process's group, from its line "NUMBER:CONTROLLER,...:GROUP". */
static char *own_group(const char *controller, char line[PATH_MAX]) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    char *group = NULL;
    while (file && !group && fgets(line, PATH_MAX, file)) {
        char *rest = line;
        strsep(&rest, ":");
        for (char *names = strsep(&rest, ":"); names && !group;)
            if (strcmp(strsep(&names, ","), controller) == 0)
                group = strsep(&rest, "\n");
    }
    if (file)
        fclose(file);
    return group;
}

/* The tightest limit from this process's group up to the root. */
static double tightest_limit(limit_files files) {
    char line[PATH_MAX], *group = own_group(files.controller, line);
    double tightest = INFINITY;
    for (char *end = group ? strchr(group, '\0') : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        double limit = read_limit(files.controller, group, files.limit);
        if (files.period && isfinite(limit))
            limit /= read_limit(files.controller, group, files.period);
        if (limit > 0)
            tightest = fmin(tightest, limit);
    }
    return tightest;
}

double cgroup_cpu_limit(void) {
    return fmin(tightest_limit((limit_files){"", "cpu.max", NULL}),
                tightest_limit((limit_files){"cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us"}));
}

double cgroup_memory_limit(void) {
    return fmin(tightest_limit((limit_files){"", "memory.max", NULL}),
                tightest_limit((limit_files){"memory", "memory.limit_in_bytes", NULL}));
}
