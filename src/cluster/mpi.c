/* The only file that knows MPI. */
#include "cluster/transport.h"

#include <mpi.h>

enum { CHUNK = 1 << 27 }; /* MPI counts in ints */

static bool start(int *rank, int *size, int *world) {
    int granted;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &granted);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
    *world = MPI_Comm_c2f(MPI_COMM_WORLD);
    return granted >= MPI_THREAD_SERIALIZED;
}

static void stop(void) { MPI_Finalize(); }
static void abort_job(int code) { MPI_Abort(MPI_COMM_WORLD, code); }

static int split(int colour) {
    MPI_Comm team;
    if (colour == TRANSPORT_SAME_NODE)
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &team);
    else
        MPI_Comm_split(MPI_COMM_WORLD, colour == TRANSPORT_NO_TEAM ? MPI_UNDEFINED : colour, 0, &team);
    return MPI_Comm_c2f(team);
}

static void release(int team) {
    MPI_Comm own = MPI_Comm_f2c(team);
    MPI_Comm_free(&own);
}

static int chunk(size_t done, size_t count) { return count - done < CHUNK ? (int)(count - done) : CHUNK; }

static void sum(int team, double *values, size_t count) {
    for (size_t done = 0; done < count; done += CHUNK)
        MPI_Allreduce(MPI_IN_PLACE, values + done, chunk(done, count), MPI_DOUBLE, MPI_SUM,
                      MPI_Comm_f2c(team));
}

static void merge(int team, void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += CHUNK)
        MPI_Allreduce(MPI_IN_PLACE, (char *)bytes + done, chunk(done, size), MPI_BYTE, MPI_BOR,
                      MPI_Comm_f2c(team));
}

static void broadcast(int team, void *bytes, size_t size) {
    for (size_t done = 0; done < size; done += CHUNK)
        MPI_Bcast((char *)bytes + done, chunk(done, size), MPI_BYTE, 0, MPI_Comm_f2c(team));
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the caller tests the requests */
static int begin_exchange(int team, const void *from, void *to, int piece) {
    MPI_Request request;
    MPI_Ialltoall(from, piece, MPI_BYTE, to, piece, MPI_BYTE, MPI_Comm_f2c(team), &request);
    return MPI_Request_c2f(request);
}

static int begin_gather(int team, void *pieces, int piece) {
    MPI_Request request;
    MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, pieces, piece, MPI_BYTE, MPI_Comm_f2c(team), &request);
    return MPI_Request_c2f(request);
}

static int begin_least(int team, int *value) {
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, value, 1, MPI_INT, MPI_MIN, MPI_Comm_f2c(team), &request);
    return MPI_Request_c2f(request);
}

static int begin_send(int team, int rank, const void *bytes, int size) {
    MPI_Request request;
    MPI_Isend(bytes, size, MPI_BYTE, rank, 0, MPI_Comm_f2c(team), &request);
    return MPI_Request_c2f(request);
}

static int begin_receive(int team, int rank, void *bytes, int size) {
    MPI_Request request;
    MPI_Irecv(bytes, size, MPI_BYTE, rank, 0, MPI_Comm_f2c(team), &request);
    return MPI_Request_c2f(request);
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

/* Open MPI looks first and fetches afterwards, so only a second call sees what has come during a sleep. */
static bool probe(int team, int *rank, int *size) {
    MPI_Status status;
    int is_there = 0;
    for (int look = 0; look < 2 && !is_there; look++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_Comm_f2c(team), &is_there, &status);
    if (is_there) {
        *rank = status.MPI_SOURCE;
        MPI_Get_count(&status, MPI_BYTE, size);
    }
    return is_there;
}

static bool is_done(int request) {
    MPI_Request own = MPI_Request_f2c(request);
    int done;
    MPI_Test(&own, &done, MPI_STATUS_IGNORE);
    return done;
}

#if defined(OPEN_MPI)
#define NAME "Open MPI"
#elif defined(MPICH)
#define NAME "MPICH"
#else
#define NAME "another MPI"
#endif

__attribute__((visibility("default"))) const transport ssk_module = {.name = NAME,
                                                                     .start = start,
                                                                     .stop = stop,
                                                                     .abort = abort_job,
                                                                     .split = split,
                                                                     .release = release,
                                                                     .sum = sum,
                                                                     .merge = merge,
                                                                     .broadcast = broadcast,
                                                                     .begin_exchange = begin_exchange,
                                                                     .begin_gather = begin_gather,
                                                                     .begin_least = begin_least,
                                                                     .begin_send = begin_send,
                                                                     .probe = probe,
                                                                     .begin_receive = begin_receive,
                                                                     .is_done = is_done};
