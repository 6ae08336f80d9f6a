#include "worker/worker.h"

#include "base/c_locale.h"
#include "base/memory.h"
#include "worker/process.h"
#include "worker/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <omp.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 30, DEFAULT_SECONDS_PER_MB = 5, WAIT_PER_CPU_SECOND = 4 };
/* What a library has leaked goes with its worker. After so much work, a new one costs nothing to speak of. */
enum { MOST_JOBS = 10000, LONG_JOB_SECONDS = 5 };
enum { EXIT_NOT_STARTED = 127 }; /* the dynamic linker's */

typedef enum { SOUND, UNHEARD /* it died before reading the request */, DIED, LATE, GARBLED } worker_state;

typedef struct {
    worker *partner;
    worker_limits limits;
    uint64_t opened;
    double waited, latest; /* seconds */
    worker_state state;
} exchange;

static uint64_t machine_memory;
static void measure_machine(void) { machine_memory = memory_limit() / 4 * 3; }

static worker_limits with_defaults(worker_limits limits) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure_machine);
    if (limits.seconds <= 0)
        limits = (worker_limits){
            .seconds = DEFAULT_SECONDS, .seconds_per_mb = DEFAULT_SECONDS_PER_MB, .memory = limits.memory};
    limits.memory = limits.memory ? MIN(limits.memory, machine_memory) : machine_memory;
    return limits;
}

static double allowed_wait(const exchange *talk) {
    return WAIT_PER_CPU_SECOND * allowed_seconds(talk->limits, talk->opened);
}

/* Judges the result of a send or a receive. A wait that lasted far more than a tick was spent stopped or
 * suspended, and counts as two. */
static bool goes_on(exchange *talk, ssize_t moved) {
    if (moved == 0 || (moved < 0 && errno != EAGAIN && errno != EINTR))
        talk->state = moved < 0 && (errno == EPIPE || errno == ECONNRESET) ? UNHEARD : DIED;
    double time = omp_get_wtime();
    talk->waited += MIN(time - talk->latest, 2e-3 * WORKER_TICK_MS);
    talk->latest = time;
    if (talk->state == SOUND && talk->waited > allowed_wait(talk))
        talk->state = LATE;
    return talk->state == SOUND;
}

static bool send_request(exchange *talk, const worker_request *request, const char *text, int enclosed) {
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control = {.space = {0}};
    control.header.cmsg_len = CMSG_LEN(sizeof(int));
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(&control.header), &enclosed, sizeof enclosed);
    struct iovec pieces[2] = {{(void *)request, sizeof *request}, {(void *)text, request->text_size}};
    struct msghdr message = {.msg_iov = pieces, .msg_iovlen = 2, .msg_control = &control};
    message.msg_controllen = enclosed >= 0 ? sizeof control : 0;
    while (pieces[1].iov_len) {
        ssize_t sent = sendmsg(talk->partner->channel, &message, MSG_NOSIGNAL);
        if (!goes_on(talk, sent))
            return false;
        for (struct iovec *piece = pieces; sent > 0; piece++) {
            size_t step = MIN((size_t)sent, piece->iov_len);
            *piece = (struct iovec){(char *)piece->iov_base + step, piece->iov_len - step};
            sent -= (ssize_t)step;
            message.msg_controllen = 0;
        }
    }
    return true;
}

static bool receive(exchange *talk, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(talk->partner->channel, (char *)bytes + done, size - done, MSG_WAITALL);
        if (!goes_on(talk, got))
            return false;
        done += (size_t)MAX(got, 0);
    }
    return true;
}

static bool send_scratch(exchange *talk, uint64_t key) {
    int scratch = scratch_open(key);
    bool sent = send_request(talk, &(worker_request){.text_size = 1}, "", scratch);
    if (scratch >= 0)
        close(scratch);
    return sent;
}

static bool receive_answer(exchange *talk, worker_answer *answer) {
    do {
        if (!receive(talk, answer, sizeof *answer))
            return false;
        talk->opened = MIN(answer->opened, 1ULL << 40);
        if (answer->status == ANSWER_NEEDS_SCRATCH && !send_scratch(talk, answer->scratch_key))
            return false;
    } while (answer->status == ANSWER_NOT_YET || answer->status == ANSWER_NEEDS_SCRATCH);
    bool sound = answer->status == SSK_OK || is_failure_of_job(answer->status);
    uint64_t room = ERROR_SIZE + (answer->status == SSK_OK ? allowed_memory(talk->limits, talk->opened) : 0);
    for (int i = 0; sound && i < WORKER_PARTS; room -= answer->sizes[i++])
        sound = answer->sizes[i] <= room;
    talk->state = sound ? SOUND : GARBLED;
    return sound;
}

ssk_status worker_pass_on(ssk_status status, char *cause) {
    for (char *c = cause; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    return FAIL(status, "%s", cause);
}

/* The result means nothing unless the worker is still sound. */
static ssk_status converse(exchange *talk, const worker_request *request, const char *path, int enclosed,
                           worker_result *result) {
    worker_answer answer;
    if (!send_request(talk, request, path, enclosed) || !receive_answer(talk, &answer))
        return SSK_IO;
    for (int i = 0; i < WORKER_PARTS; i++) {
        char *bytes = NULL;
        size_t capacity = 0, size = answer.sizes[i];
        TRY(memory_reserve(&bytes, &capacity, size + 1, 1)); /* which does not clear them */
        result->parts[i] = (ssk_buffer){bytes, size};
        bytes[size] = '\0';
        if (!receive(talk, bytes, size))
            return SSK_IO;
    }
    return answer.status == SSK_OK ? SSK_OK
                                   : worker_pass_on((ssk_status)answer.status, result->parts[0].bytes);
}

static ssk_status fail_as_garbled(void) {
    return FAIL(SSK_DAMAGED, "its reader gave an answer that makes no sense; the file is probably damaged");
}

/* `ending` is a wait status, or -1. */
static ssk_status explain_loss(const exchange *talk, int ending) {
    int signal = ending >= 0 && WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    if (talk->state == GARBLED)
        return fail_as_garbled();
    if (talk->state == LATE)
        return FAIL(SSK_IO, "reading it did not end within the limit of %.0f s", allowed_wait(talk));
    if (signal == SIGXCPU)
        return FAIL(SSK_UNSUPPORTED, "reading it takes more than the limit of %.0f s of CPU time",
                    allowed_seconds(talk->limits, talk->opened));
    if (signal == SIGKILL)
        return FAIL(SSK_NO_MEMORY, "its reader was killed, probably for want of memory");
    if (talk->state == UNHEARD ||
        (ending >= 0 && WIFEXITED(ending) && WEXITSTATUS(ending) == EXIT_NOT_STARTED))
        return FAIL(SSK_IO, "cannot start a worker: shapeseek-worker ended at once; check the installation");
    if (signal && sigabbrev_np(signal))
        return FAIL(SSK_DAMAGED, "its reader crashed (SIG%s); the file is probably damaged",
                    sigabbrev_np(signal));
    return FAIL(SSK_DAMAGED, "its reader crashed; the file is probably damaged");
}

static ssk_status run_request(const worker_request *request, const char *path, int enclosed,
                              worker_result *result) {
    for (;;) {
        exchange talk = {.limits = request->limits};
        TRY(worker_take(&talk.partner));
        bool was_idle = talk.partner->jobs++ > 0;
        talk.latest = omp_get_wtime();
        ssk_status status = converse(&talk, request, path, enclosed, result);
        if (talk.state == SOUND && status != SSK_NO_MEMORY && talk.partner->jobs < MOST_JOBS &&
            talk.waited < LONG_JOB_SECONDS) {
            worker_give_back(talk.partner);
            return status;
        }
        int ending = worker_end(talk.partner);
        if (talk.state == SOUND)
            return status;
        /* The death of an idle worker is not this file's doing. */
        if (talk.state != UNHEARD || !was_idle)
            return explain_loss(&talk, ending);
        worker_result_free(result);
    }
}

ssk_status worker_run(const worker_task *task, worker_result *result) {
    size_t length = strlen(task->path);
    *result = (worker_result){0};
    if (length >= PATH_MAX)
        return FAIL(SSK_IO, "%s", c_strerror(ENAMETOOLONG));
    worker_request request = {.job = task->job,
                              .enclosure = task->file           ? WITH_FILE
                                           : *task->path != '/' ? WITH_FOLDER
                                                                : WITH_NOTHING,
                              .text_size = (uint32_t)MAX(task->text_size, length + 1),
                              .least_side = task->least_side,
                              .limits = with_defaults(task->limits)};
    int enclosed = task->file ? *task->file : -1;
    if (request.enclosure == WITH_FOLDER && (enclosed = open(".", O_PATH | O_CLOEXEC)) < 0)
        return FAIL(SSK_IO, "%s", c_strerror(errno));
    ssk_status status = run_request(&request, task->path, enclosed, result);
    if (request.enclosure == WITH_FOLDER)
        close(enclosed);
    if (status != SSK_OK)
        worker_result_free(result);
    return status;
}

void worker_result_free(worker_result *result) {
    for (int i = 0; i < WORKER_PARTS; i++)
        free(result->parts[i].bytes);
    *result = (worker_result){0};
}

ssk_buffer worker_result_take(worker_result *result, int part) {
    ssk_buffer taken = result->parts[part];
    if (!taken.size)
        return (ssk_buffer){0};
    result->parts[part] = (ssk_buffer){0};
    return taken;
}

ssk_status worker_reject(worker_result *result) {
    worker_result_free(result);
    return fail_as_garbled();
}

ssk_status worker_ask(const worker_task *task, void *answer, size_t size) {
    worker_result result;
    TRY(error_about(task->path, worker_run(task, &result)));
    if (!result.parts[0].bytes || result.parts[0].size != size)
        return error_about(task->path, worker_reject(&result));
    memcpy(answer, result.parts[0].bytes, size);
    worker_result_free(&result);
    return SSK_OK;
}
