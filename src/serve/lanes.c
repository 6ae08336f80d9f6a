#include "serve/lanes.h"

#include "base/options.h"
#include "serve/limits.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* The caller of these three holds the lock. */
static void pass_on(lanes *all, request *r) {
    if (r->next && all->closed)
        refuse(r, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is stopping");
    if (r->next) {
        r->queued = seconds_now();
        TAILQ_INSERT_TAIL(&all->each[r->lane].waiting, r, queue);
        pthread_cond_signal(&all->each[r->lane].has_work);
    } else {
        TAILQ_INSERT_TAIL(&all->finished, r, queue);
        eventfd_write(all->bell, 1);
    }
}

static request *take_first(struct request_queue *queue) {
    request *first = TAILQ_FIRST(queue);
    if (first)
        TAILQ_REMOVE(queue, first, queue);
    return first;
}

static void refuse_older(lanes *all, double time, const char *message) {
    for (lane *own = all->each; own < all->each + LANE_COUNT; own++)
        while (!TAILQ_EMPTY(&own->waiting) && TAILQ_FIRST(&own->waiting)->queued <= time) {
            request *r = take_first(&own->waiting);
            refuse(r, MHD_HTTP_SERVICE_UNAVAILABLE, "%s", message);
            pass_on(all, r);
        }
}

static void *work(void *user) {
    lane *own = user;
    lanes *all = own->all;
    cpus_unbind_threads(1);
    pthread_mutex_lock(&all->lock);
    while (!all->closed) {
        request *r = take_first(&own->waiting);
        if (!r) {
            pthread_cond_wait(&own->has_work, &all->lock);
            continue;
        }
        pthread_mutex_unlock(&all->lock);
        handler *handle = r->next;
        r->next = NULL;
        handle(r);
        pthread_mutex_lock(&all->lock);
        pass_on(all, r);
    }
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

bool lanes_start(lanes *all, const int threads[LANE_COUNT]) {
    *all = (lanes){.lock = PTHREAD_MUTEX_INITIALIZER, .bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    TAILQ_INIT(&all->finished);
    for (lane *own = all->each; own < all->each + LANE_COUNT; own++) {
        *own = (lane){.all = all, .has_work = PTHREAD_COND_INITIALIZER};
        TAILQ_INIT(&own->waiting);
    }
    if (all->bell < 0)
        return false;
    for (lane *own = all->each; own < all->each + LANE_COUNT; own++)
        for (; own->thread_count < MIN(threads[own - all->each], MOST_LANE_THREADS); own->thread_count++)
            if ((errno = pthread_create(&own->threads[own->thread_count], NULL, work, own)))
                return false;
    return true;
}

void lanes_stop(lanes *all) {
    pthread_mutex_lock(&all->lock);
    all->closed = true;
    refuse_older(all, seconds_now(), "the server is stopping");
    pthread_mutex_unlock(&all->lock);
    for (lane *own = all->each; own < all->each + LANE_COUNT; own++) {
        pthread_cond_broadcast(&own->has_work);
        for (int t = 0; t < own->thread_count; t++)
            pthread_join(own->threads[t], NULL);
    }
    close(all->bell);
    all->bell = -1;
}

void lanes_submit(lanes *all, request *r) {
    pthread_mutex_lock(&all->lock);
    pass_on(all, r);
    pthread_mutex_unlock(&all->lock);
}

void lanes_expire(lanes *all) {
    pthread_mutex_lock(&all->lock);
    refuse_older(all, seconds_now() - QUEUE_SECONDS, "the server is busy; try again soon");
    pthread_mutex_unlock(&all->lock);
}

request *lanes_take_finished(lanes *all) {
    pthread_mutex_lock(&all->lock);
    request *r = take_first(&all->finished);
    if (!r)
        eventfd_read(all->bell, &(eventfd_t){0});
    pthread_mutex_unlock(&all->lock);
    return r;
}
