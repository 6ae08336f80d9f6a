#include "cluster/mailbox.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <time.h>

static const double SHORTEST_PAUSE = 1e-4, LONGEST_PAUSE = 3e-3;

static _Noreturn void end_job(const mailbox *own) {
    own->cluster->mpi->abort(EXIT_FAILURE);
    __builtin_trap();
}

/* The header travels behind the content, which then stays where it is. */
void mailbox_send(mailbox *own, message *sent) {
    if (sent)
        PACKET_PUT(&sent->content, sent->is);
    if (!sent || sent->content.is_short || sent->content.size > INT_MAX)
        end_job(own);
    sent->request = own->cluster->mpi->begin_send(own->cluster->world, sent->rank, sent->content.bytes,
                                                  (int)sent->content.size);
    queue_add(&own->outgoing, sent);
    own->pause = 0;
}

static void drop_delivered(mailbox *own) {
    while (own->outgoing.first && own->cluster->mpi->is_done(own->outgoing.first->request))
        message_free(queue_take(&own->outgoing));
}

static void admit(mailbox *own, int rank, int size) {
    message *coming = message_new(MESSAGE_TASK, rank);
    char *bytes = malloc((size_t)size);
    if (!coming || !bytes)
        end_job(own);
    coming->content = (packet){.bytes = bytes, .size = (size_t)size, .capacity = (size_t)size};
    coming->request = own->cluster->mpi->begin_receive(own->cluster->world, rank, bytes, size);
    queue_add(&own->incoming, coming);
}

message *mailbox_receive(mailbox *own) {
    const ssk_cluster *cluster = own->cluster;
    drop_delivered(own);
    for (int rank, size; cluster->mpi->probe(cluster->world, &rank, &size);)
        admit(own, rank, size);
    if (!own->incoming.first || !cluster->mpi->is_done(own->incoming.first->request))
        return NULL;
    message *received = queue_take(&own->incoming);
    received->content.size -= sizeof received->is;
    memcpy(&received->is, received->content.bytes + received->content.size, sizeof received->is);
    own->pause = 0;
    return received;
}

/* A long message moves only while both ends look. */
double mailbox_pause(mailbox *own) {
    bool is_moving = own->outgoing.count || own->incoming.count;
    return own->pause = fmin(fmax(2 * own->pause, SHORTEST_PAUSE), LONGEST_PAUSE / (is_moving ? 8 : 1));
}

void mailbox_sleep(mailbox *own) {
    nanosleep(&(struct timespec){.tv_nsec = (long)(mailbox_pause(own) * 1e9)}, NULL);
}

void mailbox_flush(mailbox *own) {
    for (drop_delivered(own); own->outgoing.count; drop_delivered(own))
        mailbox_sleep(own);
}
