/* The limits that a container or a batch scheduler has set. Infinity where there is none. */
#ifndef BASE_CGROUP_H
#define BASE_CGROUP_H

double cgroup_cpu_limit(void);    /* in cores */
double cgroup_memory_limit(void); /* in bytes */

#endif
