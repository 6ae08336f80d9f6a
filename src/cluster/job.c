/* Joining the job of a launcher such as mpirun or srun, and leaving it. */
#include "cluster/cluster.h"

#include "base/cgroup.h"
#include "base/memory.h"
#include "base/module.h"
#include "base/options.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* How long a rank that has failed waits to learn whether the others fail alike. */
static const double patience_seconds = 3;

enum { MANY_CORES = 16 };

/* The copies that a launcher has started: 0 without one, and 1 if it does not say. */
static int launched_copies(void) {
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "PMI_SIZE",
                                        "SLURM_STEP_NUM_TASKS"};
    const char *wanted = getenv("SHAPESEEK_MPI");
    if (wanted && strcmp(wanted, "no") == 0)
        return 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *size = getenv(sizes[i]);
        if (size)
            return (int)MAX(strtol(size, NULL, 10), 1);
    }
    return getenv("PMIX_RANK") != NULL;
}

/* A CPU in the masks of several ranks of this node counts for each in part. */
static void share_cpus(ssk_cluster *cluster, ssk_placement *placement) {
    cpu_set_t mask;
    double users[CPU_SETSIZE + 1] = {[CPU_SETSIZE] = 1}, share = 0, used = 0;
    if (!cpus_of_places(&mask) && sched_getaffinity(0, sizeof mask, &mask) != 0)
        memset(&mask, 0xff, sizeof mask);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        users[cpu] = CPU_ISSET(cpu, &mask) != 0;
    if (cluster) {
        int node = cluster->mpi->split(TRANSPORT_SAME_NODE);
        cluster->mpi->sum(node, users, COUNT_OF(users));
        cluster->mpi->release(node);
    }
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        share += CPU_ISSET(cpu, &mask) ? 1 / users[cpu] : 0;
        used += users[cpu] > 0;
    }
    bool overlaps = share < CPU_COUNT(&mask);
    share = fmin(share + 1e-6, ceil(cgroup_cpu_limit() / users[CPU_SETSIZE]));
    /* A rank of many cores leaves one to the thread that carries gradients. */
    int threads = (int)fmax(share, 1) - (cluster && cluster->size > 1 && share >= MANY_CORES);
    placement->threads = MIN(threads, omp_get_max_threads());
    /* Ranks with the same places would all bind their threads to the first ones. */
    if (overlaps)
        cpus_unbind_threads(placement->threads);
    if (cluster)
        cluster->cpus = (int)share;
    /* One core may have two hardware threads. */
    double online = (double)sysconf(_SC_NPROCESSORS_ONLN);
    placement->idle_cpus = CPU_COUNT(&mask) <= 2 && 2 * used <= online ? (int)(online - used) : 0;
}

ssk_status ssk_cluster_join(ssk_cluster **joined, ssk_placement *placement) {
    NOT_NULL(joined, placement);
    int copies = launched_copies();
    const void *table;
    *joined = NULL;
    *placement = (ssk_placement){.ranks = 1};
    if (!copies)
        return SSK_OK;
    /* One copy needs no MPI, which srun may not even be set up for. */
    if (copies == 1 &&
        (!getenv("PMIX_RANK") || getenv("OMPI_COMM_WORLD_SIZE") || getenv("SLURM_STEP_NUM_TASKS"))) {
        share_cpus(NULL, placement);
        return SSK_OK;
    }
    if (module_load("mpi", "a job of several ranks", &table) != SSK_OK)
        return FAIL(SSK_UNSUPPORTED, "%s; install shapeseek-mpi, or start one copy", error_message());
    ssk_cluster *cluster = NEW(ssk_cluster, 1);
    if (!cluster)
        return SSK_NO_MEMORY;
    cluster->mpi = table;
    cluster->any_thread = cluster->mpi->start(&cluster->rank, &cluster->size, &cluster->world);
    if (copies > 1 && cluster->size != copies) {
        error_set("the launcher started %d copies that %s, which this Shapeseek is built with, does not "
                  "connect; use its own mpirun, "
                  "or srun --mpi=pmix (SHAPESEEK_MPI=no runs each copy on its own)",
                  copies, cluster->mpi->name);
        cluster->mpi->stop();
        free(cluster);
        return SSK_UNSUPPORTED;
    }
    cluster->gathering = cluster->mpi->split(0);
    cluster->ending = cluster->mpi->split(0);
    *placement = (ssk_placement){.rank = cluster->rank, .ranks = cluster->size};
    share_cpus(cluster, placement);
    *joined = cluster;
    return SSK_OK;
}

int ssk_cluster_settle(ssk_cluster *cluster, int failed) {
    if (!cluster)
        return failed;
    cluster->first_failure = failed ? cluster->rank : cluster->size;
    int request = cluster->mpi->begin_least(cluster->ending, &cluster->first_failure);
    double deadline = failed ? omp_get_wtime() + patience_seconds : INFINITY;
    while (!(cluster->settled = cluster->mpi->is_done(request)) && omp_get_wtime() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    return !cluster->settled || cluster->first_failure == cluster->rank;
}

void ssk_cluster_leave(ssk_cluster *cluster, int code) {
    if (!cluster)
        return;
    if (cluster->settled)
        cluster->mpi->stop();
    else
        cluster->mpi->abort(code);
    free(cluster->skipped);
    free(cluster);
}
