/* The leader of a crew. */
#include "cluster/crew.h"

#include "base/options.h"
#include "cluster/cluster.h"
#include "cluster/dispatch.h"

#include <assert.h>
#include <math.h>

/* A commit rewrites a page for each place that it touches, so batches grow until one takes about a second. As
 * many errands as a batch has are under way, which keeps the lanes busy while one is stored. */
enum { LEAST_BATCH = 64, BATCH_PER_LANE = 16 };
static const double BATCH_SECONDS = 1, LONGEST_BATCH_SECONDS = 5, PROGRESS_SECONDS = 0.1;

/* What finished errands may hold. */
enum { MOST_HELD = 256 << 20, SHARE_OF_MEMORY = 16 };

struct crew {
    const crew_plan *plan;
    lane_pool pool;
    dispatcher *others;
    bool is_started;
    size_t tasks; /* that are out */
    error_slot stop;

    errand *first, **end; /* begun and not stored, in order */
    errand *frontier;     /* the first of them that is not finished */
    size_t begun, finished;
    size_t held, most_held;
    size_t ready, ready_bytes; /* before the frontier */

    errand **batch;
    size_t batch_size, batch_capacity;
    double batch_start;
};

/* ---- Errands ---- */

/* Threads start with the first task, so a run that has none costs nothing. */
static ssk_status start(crew *team) {
    const crew_plan *plan = team->plan;
    int lanes = (int)MIN((size_t)plan->lanes, plan->count);
    bool is_shared = cluster_size(plan->cluster) > 1;
    team->is_started = true;
    team->pool = (lane_pool){
        .job = plan->job, .context = plan->context, .alone = lanes == 1 && !is_shared ? plan : NULL};
    TRY(lanes_start(&team->pool, lanes));
    return is_shared ? dispatch_start(plan->cluster, &team->pool, &team->others) : SSK_OK;
}

ssk_status crew_send(crew *team, errand *owner, parcel *task, bool is_urgent) {
    ssk_status status = parcel_status(task);
    if (status == SSK_OK && !team->is_started)
        status = start(team);
    letter *sent = status == SSK_OK ? letter_new(LETTER_TASK, 0) : NULL;
    if (!sent) {
        parcel_free(task);
        return status == SSK_OK ? SSK_NO_MEMORY : status;
    }
    sent->is.errand = owner;
    sent->content = *task;
    *task = (parcel){0};
    team->tasks++;
    lanes_add_task(&team->pool, sent, is_urgent);
    return SSK_OK;
}

void crew_finish(crew *team, errand *finished, size_t bytes) {
    finished->is_finished = true;
    finished->bytes = team->plan->errand_size + finished->result.capacity + bytes;
    team->held += finished->bytes;
    team->finished++;
    for (; team->frontier && team->frontier->is_finished; team->frontier = team->frontier->next) {
        team->ready++;
        team->ready_bytes += team->frontier->bytes;
    }
}

static ssk_status begin_errand(crew *team) {
    errand *begun = memory_zeroed(1, team->plan->errand_size);
    if (!begun)
        return SSK_NO_MEMORY;
    begun->number = team->begun++;
    *team->end = begun;
    team->end = &begun->next;
    team->frontier = team->frontier ? team->frontier : begun;
    return team->plan->begin(team->plan->user, team, begun);
}

static void release(const crew *team, errand *unused) {
    if (team->plan->release)
        team->plan->release(team->plan->user, unused);
    parcel_free(&unused->result);
    free(unused);
}

/* ---- Letters ---- */

/* The lane gets a reply in any case. */
static ssk_status answer(crew *team, letter *question) {
    parcel reply = {0};
    ssk_status status = team->stop.status == SSK_CANCELLED ? SSK_OK : error_raise(&team->stop);
    if (status == SSK_OK &&
        (status = team->plan->answer(team->plan->user, &question->content, &reply)) == SSK_OK)
        status = parcel_status(&reply);
    if (status != SSK_OK)
        parcel_free(&reply);
    parcel_free(&question->content);
    question->content = reply;
    question->is.kind = status == SSK_OK ? LETTER_REPLY : LETTER_FAILURE;
    question->rank ? dispatch_reply(team->others, question) : lanes_reply(&team->pool, question);
    return status;
}

static ssk_status receive(crew *team, letter *news) {
    const crew_plan *plan = team->plan;
    errand *owner = news->is.errand;
    if (news->is.kind == LETTER_FAILURE) {
        ssk_status status = letter_failure(news);
        return news->rank && status != SSK_CANCELLED
                   ? FAIL(status, "rank %d: %s", news->rank, error_message())
                   : status;
    }
    if (team->stop.status != SSK_OK && team->stop.status != SSK_CANCELLED)
        return SSK_OK;
    parcel_free(&owner->result);
    owner->result = news->content;
    news->content = (parcel){0};
    if (plan->receive)
        return plan->receive(plan->user, team, owner);
    crew_finish(team, owner, 0);
    return SSK_OK;
}

static ssk_status read_news(crew *team) {
    letter *news = lanes_wait(&team->pool, PROGRESS_SECONDS);
    if (!news)
        return SSK_OK;
    if (news->is.kind == LETTER_QUESTION)
        return answer(team, news);
    team->tasks -= news->is.errand != NULL;
    ssk_status status = receive(team, news);
    letter_free(news);
    return status;
}

/* ---- Batches ---- */

static size_t batch_size(const crew *team) {
    size_t lanes = (size_t)team->plan->lanes + (size_t)dispatch_lanes(team->others);
    return MAX(team->batch_size, MAX(LEAST_BATCH, BATCH_PER_LANE * lanes));
}

/* Stores the first `most` that are finished: those before the frontier, or all. */
static ssk_status store_batch(crew *team, size_t most) {
    const crew_plan *plan = team->plan;
    size_t count = 0;
    errand **link = &team->first;
    while (*link && count < most) {
        if (!(*link)->is_finished) {
            link = &(*link)->next;
            continue;
        }
        if (RESERVE(team->batch, team->batch_capacity, count + 1) != SSK_OK)
            break;
        team->held -= (*link)->bytes;
        team->batch[count++] = *link;
        *link = (*link)->next;
    }
    team->end = *link ? team->end : link;
    team->ready = team->ready_bytes = 0;
    ssk_status status = *link && count < most  ? SSK_NO_MEMORY
                        : plan->store && count ? plan->store(plan->user, team->batch, count)
                                               : SSK_OK;
    for (size_t i = 0; i < count; i++)
        release(team, team->batch[i]);
    team->batch_start = omp_get_wtime();
    return status;
}

static ssk_status store_if_due(crew *team) {
    size_t size = batch_size(team);
    double seconds = omp_get_wtime() - team->batch_start;
    if (team->held > team->most_held)
        return store_batch(team, SIZE_MAX);
    bool is_full = team->ready >= size;
    if (!is_full && team->ready_bytes < team->most_held / 2 &&
        !(team->ready && seconds > LONGEST_BATCH_SECONDS))
        return SSK_OK;
    team->batch_size = is_full && seconds < BATCH_SECONDS / 2 ? 2 * size
                       : seconds > 2 * BATCH_SECONDS          ? size / 2
                                                              : size;
    return store_batch(team, team->ready);
}

/* ---- Running ---- */

static ssk_status take_step(crew *team) {
    const crew_plan *plan = team->plan;
    size_t finished = team->finished;
    bool begins = team->begun < plan->count && team->begun - team->finished < batch_size(team);
    assert(begins || team->tasks);
    TRY(begins ? begin_errand(team) : read_news(team));
    if (!begins || team->finished > finished)
        TRY(report_progress(plan->options, plan->activity, team->finished, plan->count));
    return team->finished < plan->count ? store_if_due(team) : SSK_OK;
}

/* Drops the tasks that have not started, and waits for the others. A failure outweighs an interruption. */
static void wind_down(crew *team) {
    while (team->tasks) {
        letter *dropped = lanes_take_task(&team->pool, 0, INFINITY);
        team->tasks -= dropped != NULL;
        ssk_status status = dropped ? SSK_OK : read_news(team);
        letter_free(dropped);
        if (status != SSK_OK && status != SSK_CANCELLED && team->stop.status == SSK_CANCELLED)
            team->stop.status = SSK_OK;
        error_keep(&team->stop, status);
    }
}

ssk_status crew_run(const crew_plan *plan) {
    crew team = {.plan = plan,
                 .end = &team.first,
                 .most_held = MIN((size_t)MOST_HELD, plan->options->memory / SHARE_OF_MEMORY),
                 .batch_start = omp_get_wtime()};
    while (team.stop.status == SSK_OK && team.finished < plan->count)
        error_keep(&team.stop, take_step(&team));
    wind_down(&team);
    dispatch_stop(team.others);
    if (team.is_started)
        lanes_stop(&team.pool);
    bool keeps = team.stop.status == SSK_OK || team.stop.status == SSK_CANCELLED;
    ssk_status stored = keeps ? store_batch(&team, SIZE_MAX) : SSK_OK;
    for (errand *next; team.first; team.first = next) {
        next = team.first->next;
        release(&team, team.first);
    }
    free(team.batch);
    return stored == SSK_OK ? error_raise(&team.stop) : stored;
}
