/* What Shapeseek needs of MPI, as the table of the "mpi" module. Communicators and requests are MPI's own
 * integer handles. MPI ends the whole job if one of these fails. */
#ifndef CLUSTER_TRANSPORT_H
#define CLUSTER_TRANSPORT_H

#include <stdbool.h>
#include <stddef.h>

enum { TRANSPORT_SAME_NODE = -2, TRANSPORT_NO_TEAM = -1 };

typedef struct {
    const char *name;
    /* Whether any thread may make the calls, one at a time. Else only this one may. */
    bool (*start)(int *rank, int *size, int *world);
    void (*stop)(void);
    void (*abort)(int code);

    /* Every rank calls it; those of one colour form a team. With TRANSPORT_NO_TEAM, nothing is made. */
    int (*split)(int colour);
    void (*release)(int team);

    void (*sum)(int team, double *values, size_t count);
    void (*merge)(int team, void *bytes, size_t size); /* bitwise or */
    void (*broadcast)(int team, void *bytes, size_t size);

    /* These return a request. Piece r of `from` goes to rank r; each rank's own piece goes to all. */
    int (*begin_exchange)(int team, const void *from, void *to, int piece);
    int (*begin_gather)(int team, void *pieces, int piece);
    int (*begin_least)(int team, int *value);
    /* Messages between two ranks. probe() tells whether one waits, which must then be received. */
    int (*begin_send)(int team, int rank, const void *bytes, int size);
    bool (*probe)(int team, int *rank, int *size);
    int (*begin_receive)(int team, int rank, void *bytes, int size);
    /* Also lets MPI make progress. Once true, the request is gone. */
    bool (*is_done)(int request);
} transport;

#endif
