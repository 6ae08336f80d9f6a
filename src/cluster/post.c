#include "cluster/post.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <time.h>

static const double SHORTEST_PAUSE = 1e-4, LONGEST_PAUSE = 3e-3;

static _Noreturn void end_job(const post *own) {
    own->cluster->mpi->abort(EXIT_FAILURE);
    abort();
}

/* The envelope travels behind the content, which then stays where it is. */
void post_send(post *own, letter *sent) {
    if (sent)
        PARCEL_PUT(&sent->content, sent->is);
    if (!sent || sent->content.is_short || sent->content.size > INT_MAX)
        end_job(own);
    sent->request = own->cluster->mpi->begin_send(own->cluster->world, sent->rank, sent->content.bytes,
                                                  (int)sent->content.size);
    queue_add(&own->outgoing, sent);
    own->pause = 0;
}

static void drop_delivered(post *own) {
    while (own->outgoing.first && own->cluster->mpi->is_done(own->outgoing.first->request))
        letter_free(queue_take(&own->outgoing));
}

static void admit(post *own, int rank, int size) {
    letter *coming = letter_new(LETTER_TASK, rank);
    char *bytes = malloc((size_t)size);
    if (!coming || !bytes)
        end_job(own);
    coming->content = (parcel){.bytes = bytes, .size = (size_t)size, .capacity = (size_t)size};
    coming->request = own->cluster->mpi->begin_receive(own->cluster->world, rank, bytes, size);
    queue_add(&own->incoming, coming);
}

letter *post_receive(post *own) {
    const ssk_cluster *cluster = own->cluster;
    drop_delivered(own);
    for (int rank, size; cluster->mpi->probe(cluster->world, &rank, &size);)
        admit(own, rank, size);
    if (!own->incoming.first || !cluster->mpi->is_done(own->incoming.first->request))
        return NULL;
    letter *received = queue_take(&own->incoming);
    received->content.size -= sizeof received->is;
    memcpy(&received->is, received->content.bytes + received->content.size, sizeof received->is);
    own->pause = 0;
    return received;
}

/* A long letter moves only while both ends look. */
double post_pause(post *own) {
    bool is_moving = own->outgoing.count || own->incoming.count;
    return own->pause = fmin(fmax(2 * own->pause, SHORTEST_PAUSE), LONGEST_PAUSE / (is_moving ? 8 : 1));
}

void post_sleep(post *own) { nanosleep(&(struct timespec){.tv_nsec = (long)(post_pause(own) * 1e9)}, NULL); }

void post_flush(post *own) {
    for (drop_delivered(own); own->outgoing.count; drop_delivered(own))
        post_sleep(own);
}
