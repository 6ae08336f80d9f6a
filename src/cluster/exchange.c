#include "cluster/exchange.h"

#include "base/memory.h"
#include "base/options.h"

#include <time.h>

/* In floats. A small bucket starts early, and a large piece makes good use of a message. */
enum { GRAIN = 16, LEAST_BUCKET = 1 << 18, LARGEST_BUCKET = 1 << 22, GOOD_PIECE = 1 << 16 };

size_t exchange_padded(const ssk_cluster *cluster, size_t count) {
    return round_up(count, GRAIN * (size_t)cluster_size(cluster));
}

ssk_status exchange_create(gradient_exchange *self, const ssk_cluster *cluster, float *gradients,
                           size_t count, simd_type wire) {
    *self = (gradient_exchange){
        .cluster = cluster, .gradients = gradients, .count = exchange_padded(cluster, count)};
    if (cluster_size(cluster) == 1)
        return SSK_OK;
    self->bucket_size =
        exchange_padded(cluster, MIN(MAX(LEAST_BUCKET, GOOD_PIECE * (size_t)cluster->size), LARGEST_BUCKET));
    self->buckets = (int)divide_up(self->count, self->bucket_size);
    self->requests = NEW(int, self->buckets);
    self->inbox = (simd_rows){memory_aligned(self->count * simd_size(wire)), 0, wire};
    self->outbox =
        (simd_rows){wire == SIMD_F32 ? gradients : memory_aligned(self->count * simd_size(wire)), 0, wire};
    return self->requests && self->inbox.data && self->outbox.data ? SSK_OK : SSK_NO_MEMORY;
}

static void stop_sender(gradient_exchange *self) {
    if (self->has_sender) {
        self->has_sender = false;
        pthread_join(self->sender, NULL);
    }
}

bool exchange_free(gradient_exchange *self) {
    stop_sender(self);
    bool idle = self->sent == 0;
    if (idle) {
        if (self->outbox.data != self->gradients)
            free(self->outbox.data);
        free(self->inbox.data);
    }
    free(self->requests);
    *self = (gradient_exchange){0};
    return idle;
}

typedef struct {
    size_t start, size, piece;
    int piece_bytes;
} bucket;

static bucket bucket_at(const gradient_exchange *self, int from_last) {
    size_t start = (size_t)(self->buckets - 1 - from_last) * self->bucket_size,
           size = MIN(self->bucket_size, self->count - start);
    size_t piece = size / (size_t)self->cluster->size;
    return (bucket){start, size, piece, (int)(piece * simd_size(self->inbox.type))};
}

static void convert(simd_rows to, simd_rows from, bucket b) {
    if (to.data != from.data)
        simd.affine(simd_at(to, 0, b.start), simd_at(from, 0, b.start), 1, (int)b.size, NULL);
}

static void advance(gradient_exchange *self, const float *final) {
    const ssk_cluster *cluster = self->cluster;
    simd_rows gradients = simd_floats(self->gradients, 0);
    for (; self->sent < self->buckets && self->gradients + bucket_at(self, self->sent).start >= final;
         self->sent++) {
        bucket b = bucket_at(self, self->sent);
        convert(self->outbox, gradients, b);
        self->requests[self->sent] =
            cluster->mpi->begin_exchange(cluster->world, simd_address(self->outbox, 0, b.start),
                                         simd_address(self->inbox, 0, b.start), b.piece_bytes);
    }
    for (; self->summed < self->sent && cluster->mpi->is_done(self->requests[self->summed]); self->summed++) {
        bucket b = bucket_at(self, self->summed);
        simd_rows pieces = {simd_address(self->inbox, 0, b.start), b.piece, self->inbox.type};
        simd.weighted_sum(simd_at(self->outbox, 0, b.start + cluster->rank * b.piece), pieces, cluster->size,
                          b.piece, NULL, 1);
        self->requests[self->summed] = cluster->mpi->begin_gather(
            cluster->gathering, simd_address(self->outbox, 0, b.start), b.piece_bytes);
    }
    for (; self->finished < self->summed && cluster->mpi->is_done(self->requests[self->finished]);
         self->finished++)
        convert(gradients, self->outbox, bucket_at(self, self->finished));
}

/* A call that returns at once had nothing to move. */
static void *keep_sending(void *exchange) {
    gradient_exchange *self = exchange;
    cpus_unbind_threads(1);
    while (self->has_sender) {
        double start = omp_get_wtime();
        advance(self, self->final);
        if (omp_get_wtime() - start < 2e-5)
            nanosleep(&(struct timespec){.tv_nsec = 300000}, NULL);
    }
    return NULL;
}

void exchange_offer(gradient_exchange *self, const float *final, bool alone) {
    self->final = final;
    if (alone && self->cluster->any_thread && !self->has_sender) {
        self->has_sender = true;
        if (pthread_create(&self->sender, NULL, keep_sending, self) != 0)
            self->has_sender = false;
    }
    if (!self->has_sender)
        advance(self, final);
}

void exchange_finish(gradient_exchange *self) {
    stop_sender(self);
    for (; self->finished < self->buckets; sched_yield())
        advance(self, self->gradients);
    self->sent = self->summed = self->finished = 0;
}
