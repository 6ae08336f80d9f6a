#include "base/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A file of "LIMIT" or "LIMIT PERIOD", as their ratio. "max" and -1 mean no limit. */
static double read_limit(const char *group, const char *name) {
    char path[PATH_MAX + 64], line[64] = "", *rest;
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", group, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    bool read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    long long limit = strtoll(line, &rest, 10), period = strtoll(rest, NULL, 10);
    return read && limit > 0 ? (double)limit / (double)(period > 0 ? period : 1) : INFINITY;
}

/* Version 2: the tightest limit from this process's group up to the root. */
static double tightest_limit(const char *name) {
    char line[PATH_MAX] = "", root[] = "", *group = root;
    FILE *file = fopen("/proc/self/cgroup", "re");
    while (file && group == root && fgets(line, sizeof line, file))
        if (strncmp(line, "0::", 3) == 0)
            group = line + 3;
    if (file)
        fclose(file);
    group[strcspn(group, "\n")] = '\0';
    double limit = read_limit(group, name);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        limit = fmin(limit, read_limit(group, name));
    }
    return limit;
}

double cgroup_cpu_limit(void) {
    double version1 = read_limit("/cpu", "cpu.cfs_quota_us");
    return isfinite(version1) ? version1 / read_limit("/cpu", "cpu.cfs_period_us")
                              : tightest_limit("cpu.max");
}

double cgroup_memory_limit(void) {
    return fmin(read_limit("/memory", "memory.limit_in_bytes"), tightest_limit("memory.max"));
}
