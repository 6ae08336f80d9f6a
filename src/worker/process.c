#include "worker/process.h"

#include "base/installed.h"
#include "base/memory.h"
#include "base/options.h"
#include "worker/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>

#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORKERS = 4096 };

/* Held whenever a worker's descriptors are made or closed, so that a fork finds them all here. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static worker workers[MOST_WORKERS], *workers_end = workers;

/* ---- Starting and ending ---- */

static void close_pair(const int ends[2]) {
    for (int i = 0; i < 2; i++)
        if (ends[i] >= 0)
            close(ends[i]);
}

/* Clear of the numbers that the worker is given, and of standard streams that the host has closed. */
static bool move_up(int ends[2]) {
    for (int i = 0; i < 2; i++)
        if (ends[i] <= WORKER_LIFELINE) {
            int moved = fcntl(ends[i], F_DUPFD_CLOEXEC, WORKER_LIFELINE + 1);
            if (moved < 0)
                return false;
            close(ends[i]);
            ends[i] = moved;
        }
    return true;
}

/* The signals that ask a run to stop are the host's to act on: the worker leaves the terminal's group, and
 * blocks those that a scheduler sends to every process. Returns an error number. */
static int set_attributes(posix_spawnattr_t *attributes) {
    static const int blocked[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGPIPE, SIGXFSZ};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(blocked); i++)
        sigaddset(&signals, blocked[i]);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    return posix_spawnattr_setflags(attributes,
                                    POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
}

static int spawn(char *program, int channel, int lifeline, pid_t *process) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    bool ready = posix_spawn_file_actions_adddup2(&actions, channel, WORKER_CHANNEL) == 0 &&
                 posix_spawn_file_actions_adddup2(&actions, lifeline, WORKER_LIFELINE) == 0 &&
                 posix_spawn_file_actions_addclosefrom_np(&actions, WORKER_LIFELINE + 1) == 0 &&
                 posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0) == 0 &&
                 posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO) == 0 &&
                 posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO) == 0 &&
                 set_attributes(&attributes) == 0;
    int problem =
        ready ? posix_spawn(process, program, &actions, &attributes, (char *[]){program, NULL}, environ)
              : ENOMEM;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

/* Has the kernel kill the worker's group when the pipe's other end closes, however this process ends.
 * PR_SET_PDEATHSIG would do so when the thread ends, and would spare the worker's own children. */
static void arm_lifeline(int lifeline, pid_t process) {
    if (fcntl(lifeline, F_SETOWN, -process) == 0 && fcntl(lifeline, F_SETSIG, SIGKILL) == 0)
        fcntl(lifeline, F_SETFL, O_ASYNC);
}

/* In each pair the worker's end comes first. Returns an error number. */
static int connect_and_spawn(char *program, int channel[2], int lifeline[2], pid_t *process) {
    const struct timeval tick = {.tv_usec = WORKER_TICK_MS * 1000L};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0 || !move_up(channel) ||
        pipe2(lifeline, O_CLOEXEC) != 0 || !move_up(lifeline) ||
        setsockopt(channel[1], SOL_SOCKET, SO_RCVTIMEO, &tick, sizeof tick) != 0 ||
        setsockopt(channel[1], SOL_SOCKET, SO_SNDTIMEO, &tick, sizeof tick) != 0)
        return errno;
    int problem = spawn(program, channel[0], lifeline[0], process);
    if (!problem) {
        arm_lifeline(lifeline[0], *process);
        cpus_unbind_process(*process);
    }
    return problem;
}

static ssk_status start(worker **started) {
    int channel[2] = {-1, -1}, lifeline[2] = {-1, -1};
    char program[PATH_MAX];
    pid_t process = 0;
    worker *place = workers;
    while (place < workers_end && place->process)
        place++;
    if (place == workers + MOST_WORKERS)
        return FAIL(SSK_NO_MEMORY, "more than the limit of %d files are being read at once", MOST_WORKERS);
    installed_worker(program);
    int problem = connect_and_spawn(program, channel, lifeline, &process);
    close_pair((int[]){channel[0], lifeline[0]});
    if (problem) {
        close_pair((int[]){channel[1], lifeline[1]});
        errno = problem;
        return error_about("cannot start a worker", FAIL_ERRNO(program));
    }
    *place = (worker){process, channel[1], lifeline[1], .user = geteuid()};
    workers_end = MAX(workers_end, place + 1);
    *started = place;
    return SSK_OK;
}

static pid_t forget(worker *gone) {
    pid_t process = gone->process;
    close_pair((int[]){gone->lifeline, gone->channel});
    *gone = (worker){0};
    return process;
}

/* Once the host has collected a child, its number may be another process's. */
static int kill_and_collect(pid_t process) {
    siginfo_t facts;
    int status;
    if (waitid(P_PID, (id_t)process, &facts, WEXITED | WNOHANG | WNOWAIT) != 0)
        return -1;
    kill(-process, SIGKILL);
    return TEMP_FAILURE_RETRY(waitpid(process, &status, 0)) == process ? status : -1;
}

/* ---- The pool ---- */

static void enter(void) { pthread_mutex_lock(&lock); }
static void leave(void) { pthread_mutex_unlock(&lock); }
static bool is_idle(const worker *place) { return place->process && !place->busy; }

/* A thread gets its own again if it can, which has its archive open and its CPU mask. One that was started
 * before the host changed its user is of no more use. */
static worker *find_idle(void) {
    worker *found = NULL;
    uid_t user = geteuid();
    for (worker *each = workers; each < workers_end; each++)
        if (is_idle(each) && each->user != user)
            kill_and_collect(forget(each));
        else if (is_idle(each) && (!found || pthread_equal(each->last_thread, pthread_self())))
            found = each;
    return found;
}

ssk_status worker_take(worker **taken) {
    enter();
    ssk_status status = (*taken = find_idle()) ? SSK_OK : start(taken);
    if (status == SSK_OK) {
        (*taken)->busy = true;
        (*taken)->last_thread = pthread_self();
    }
    leave();
    return status;
}

void worker_give_back(worker *used) {
    enter();
    used->busy = false;
    leave();
}

int worker_end(worker *used) {
    enter();
    pid_t process = forget(used);
    leave();
    return kill_and_collect(process);
}

static void leave_workers_to_parent(void) {
    for (worker *each = workers; each < workers_end; each++)
        if (each->process)
            forget(each);
    leave();
}

__attribute__((constructor)) static void open_pool(void) {
    pthread_atfork(enter, leave, leave_workers_to_parent);
}

/* A busy worker is still some thread's, and its lifeline ends it. */
__attribute__((destructor)) static void close_pool(void) {
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    for (worker *each = workers; each < workers_end; each++)
        if (is_idle(each))
            kill_and_collect(forget(each));
    leave();
}
