/* The tests signal and inspect their own workers. */
#include "../shape/support.h"

#include "base/paths.h"
#include "formats/image/encode.h"
#include "formats/image/image.h"
#include "reader/confine.h"
#include "source/fetch.h"
#include "worker/process.h"
#include "worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const char cloud[] = "0 0 0\n1 0 0\n0 2 0\n0 0 3\n";

static bool reads_cloud(void) {
    shape loaded;
    bool read =
        shape_read("a.xyz", &loaded) == SSK_OK && loaded.vertex_count == 4 && loaded.vertices[3][2] == 3;
    shape_free(&loaded);
    return read;
}

static int set_up(void **state) {
    if (enter_scratch(state) != 0)
        return -1;
    write_text("a.xyz", cloud);
    /* A hole that takes many seconds to hash. */
    write_text("endless.glb", "");
    return truncate("endless.glb", 1L << 38);
}

/* The one that this thread's next job goes to, once it has done one. */
static pid_t own_worker(void) {
    worker *mine = NULL;
    pid_t process = reads_cloud() && worker_take(&mine) == SSK_OK ? mine->process : 0;
    if (!process)
        abort();
    worker_give_back(mine);
    return process;
}

static bool is_collected(pid_t process) { return waitpid(process, NULL, WNOHANG) < 0 && errno == ECHILD; }

static int count_descriptors(pid_t process) {
    char path[PATH_MAX];
    int count = 0;
    DIR *folder = opendir(path_print(path, "/proc/%d/fd", process));
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        count += *entry->d_name != '.';
    if (folder)
        closedir(folder);
    return count;
}

/* An emulator takes neither limits on memory nor filters of system calls. */
static void skip_under_emulator(void) {
    if (prctl(PR_GET_SECCOMP) < 0)
        skip();
}

static int watch_endless_file(void) {
    int watch = inotify_init1(IN_CLOEXEC);
    assert_true(inotify_add_watch(watch, "endless.glb", IN_ACCESS) >= 0);
    return watch;
}

static void wait_for_reading(int watch) {
    char event[sizeof(struct inotify_event) + NAME_MAX + 1];
    if (read(watch, event, sizeof event) <= 0)
        abort();
    close(watch);
}

static ssk_status hash_within(const char *path, worker_limits limits) {
    content_hash hash;
    return worker_ask(&(worker_task){.job = JOB_HASH, .path = path, .limits = limits}, &hash, sizeof hash);
}

/* ---- A worker that fails ---- */

typedef struct {
    int watch, signal;
    pid_t target;
} blow;

static void *strike(void *user) {
    const blow *planned = user;
    wait_for_reading(planned->watch);
    kill(planned->target, planned->signal);
    return NULL;
}

static void expect_loss(int signal, worker_limits limits, ssk_status status, const char *cause) {
    pthread_t striker;
    blow planned = {.target = own_worker(), .signal = signal, .watch = watch_endless_file()};
    int descriptors = count_descriptors(getpid()) - 1;
    assert_int_equal(pthread_create(&striker, NULL, strike, &planned), 0);
    ssk_status found = hash_within("endless.glb", limits);
    pthread_join(striker, NULL);
    if (found != status || strstr(error_message(), "endless.glb: ") != error_message() ||
        !strstr(error_message(), cause))
        fail_msg("status %d: %s", found, error_message());
    assert_true(is_collected(planned.target));
    assert_int_not_equal(own_worker(), planned.target);
    assert_int_equal(count_descriptors(getpid()), descriptors);
}

static void a_death_costs_one_file(void **state) {
    (void)state;
    expect_loss(SIGABRT, (worker_limits){0}, SSK_DAMAGED, "crashed (SIGABRT)");
    expect_loss(SIGKILL, (worker_limits){0}, SSK_NO_MEMORY, "killed");
    expect_loss(SIGXCPU, (worker_limits){100, 0, 0}, SSK_UNSUPPORTED, "limit of 100 s of CPU time");
    assert_false(path_exists("core"));
}

static void a_hang_costs_one_file(void **state) {
    pid_t hung = own_worker();
    (void)state;
    kill(hung, SIGSTOP);
    assert_int_equal(hash_within("a.xyz", (worker_limits){0.25, 0, 0}), SSK_IO);
    assert_string_equal(error_message(), "a.xyz: reading it did not end within the limit of 1 s");
    assert_true(is_collected(hung) && reads_cloud());
}

static void a_blow_up_costs_one_file(void **state) {
    shape loaded;
    FILE *file = fopen("large.xyz", "w");
    (void)state;
    for (int i = 0; i < 700000; i++)
        fputs(i % 2 ? "0 0 0\n" : "1 2 3\n", file);
    fclose(file);
    skip_under_emulator();
    assert_int_equal(shape_read_within("large.xyz", 4000000, &loaded), SSK_NO_MEMORY);
    assert_non_null(strstr(error_message(), "large.xyz: reading it takes more memory"));
    expect_shape("large.xyz", -700000, (vector3){1, 2, 3});
}

static void an_idle_workers_death_costs_nothing(void **state) {
    (void)state;
    for (int waits = 0; waits < 2; waits++) {
        pid_t dead = own_worker();
        siginfo_t ending;
        kill(dead, SIGKILL);
        if (waits)
            waitid(P_PID, (id_t)dead, &ending, WEXITED | WNOWAIT);
        assert_true(reads_cloud() && is_collected(dead));
    }
}

/* ---- Its confinement ---- */

static rlim_t limit_of(pid_t process, int resource) {
    struct rlimit limit;
    assert_int_equal(prlimit(process, resource, NULL, &limit), 0);
    return limit.rlim_cur;
}

static void limits_follow_the_files_size(void **state) {
    pid_t process = own_worker();
    (void)state;
    write_text("hole.glb", "");
    assert_int_equal(truncate("hole.glb", 2000000), 0);
    assert_in_range(limit_of(process, RLIMIT_CPU), 30, 40);
    expect_ok(hash_within("hole.glb", (worker_limits){100, 1000, 50000000}));
    assert_in_range(limit_of(process, RLIMIT_CPU), 2100, 4200);
    assert_int_equal(limit_of(process, RLIMIT_FSIZE), 50000000);
    assert_in_range(limit_of(process, RLIMIT_CORE), 0, 1);

    FILE *scene = fopen("greedy.gltf", "w");
    for (int i = 0; i < 40; i++)
        fprintf(scene, "%s{\"uri\": \"hole.glb\"}", i ? "," : "{\"buffers\": [");
    fputs("]}", scene);
    fclose(scene);
    expect_ok(hash_within("greedy.gltf", (worker_limits){100, 1000, 0}));
    assert_in_range(limit_of(process, RLIMIT_CPU), 30000, 32200);
}

static void expect_child_to_succeed(pid_t child) {
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);
}

static void no_socket_can_be_made(void **state) {
    char path[PATH_MAX], text[4096] = "";
    (void)state;
    skip_under_emulator();
    int facts = open(path_print(path, "/proc/%d/status", own_worker()), O_RDONLY);
    assert_true(read(facts, text, sizeof text - 1) > 0 && strstr(text, "Seccomp:\t2"));
    close(facts);
    pid_t child = fork();
    if (!child) {
        confine_process();
        _exit(!(socket(AF_INET, SOCK_STREAM, 0) < 0 && errno == EPERM && socket(AF_UNIX, SOCK_DGRAM, 0) < 0));
    }
    expect_child_to_succeed(child);
}

static void a_worker_holds_nothing_of_the_hosts(void **state) {
    char path[PATH_MAX], target[PATH_MAX];
    worker *old;
    (void)state;
    skip_under_emulator();
    int inheritable = fcntl(STDERR_FILENO, F_DUPFD, 20);
    expect_ok(worker_take(&old));
    worker_end(old);
    pid_t process = own_worker();
    expect_refusal("absent.stl", SSK_IO, "No such file");
    assert_int_equal(count_descriptors(process), WORKER_LIFELINE + 1);
    for (int stream = 0; stream < 3; stream++)
        assert_string_equal(realpath(path_print(path, "/proc/%d/fd/%d", process, stream), target),
                            "/dev/null");
    assert_string_equal(realpath(path_print(path, "/proc/%d/cwd", process), target), "/");
    close(inheritable);
}

/* ---- Hosts ---- */

static void signals_to_stop_are_the_hosts_to_act_on(void **state) {
    pid_t process = own_worker();
    (void)state;
    assert_int_equal(getpgid(process), process);
    assert_int_equal(kill(process, SIGINT) | kill(process, SIGTERM) | kill(process, SIGUSR1), 0);
    assert_int_equal(own_worker(), process);
}

static void paths_mean_what_they_do_to_the_host(void **state) {
    char path[PATH_MAX];
    ssk_buffer png;
    image picture;
    pid_t process = own_worker();
    (void)state;
    expect_ok(folder_create("below"));
    write_text("below/a.xyz", "0 0 0\n5 0 0\n0 5 0\n0 0 5\n");
    assert_int_equal(chdir("below"), 0);
    expect_shape("a.xyz", -4, (vector3){5, 5, 5});
    assert_int_equal(chdir(".."), 0);
    assert_int_equal(own_worker(), process);

    expect_ok(image_encode_png((const uint8_t[]){7, 9}, PIXELS_GREY, 2, 1, false, &png));
    expect_ok(file_write("a.png", png.bytes, png.size, false));
    int opened = open("a.png", O_RDONLY | O_CLOEXEC);
    expect_ok(image_read(path_print(path, "/dev/fd/%d", opened), 1, &picture));
    assert_true(picture.width == 2 && picture.pixels[3] == 9);
    close(opened);
    free(picture.pixels);
    free(png.bytes);
}

static void a_host_may_fork_and_close_its_streams(void **state) {
    pid_t parents = own_worker(), child = fork();
    (void)state;
    if (!child) {
        closefrom(0);
        bool own = own_worker() != parents;
        _exit(!(own && write(STDOUT_FILENO, "stray", 5) < 0 && reads_cloud()));
    }
    expect_child_to_succeed(child);
    assert_int_equal(own_worker(), parents);
}

static void a_host_may_ignore_its_children(void **state) {
    (void)state;
    signal(SIGCHLD, SIG_IGN);
    expect_loss(SIGABRT, (worker_limits){0}, SSK_DAMAGED, "crashed");
    signal(SIGCHLD, SIG_DFL);
}

/* Forks a host that hashes `path`, with its worker stopped beforehand if so asked. */
static pid_t start_host(const char *path, worker_limits limits, int signal, pid_t *its_worker) {
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    pid_t host = fork();
    if (!host) {
        pid_t process = own_worker();
        kill(process, signal);
        _exit(write(ends[1], &process, sizeof process) < 0 || hash_within(path, limits) != SSK_OK);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], its_worker, sizeof *its_worker), sizeof *its_worker);
    close(ends[0]);
    return host;
}

static void a_busy_worker_dies_with_its_host(void **state) {
    int watch = watch_endless_file(), ending;
    pid_t orphan;
    (void)state;
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        skip();
    pid_t host = start_host("endless.glb", (worker_limits){0}, 0, &orphan);
    wait_for_reading(watch);
    kill(host, SIGKILL);
    assert_int_equal(waitpid(host, NULL, 0), host);
    assert_int_equal(waitpid(orphan, &ending, 0), orphan);
    assert_true(WIFSIGNALED(ending) && WTERMSIG(ending) == SIGKILL);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}

static void time_spent_stopped_does_not_count(void **state) {
    pid_t process, host = start_host("a.xyz", (worker_limits){1, 0, 0}, SIGSTOP, &process);
    (void)state;
    usleep(100000);
    kill(host, SIGSTOP);
    usleep(4500000); /* past the 4 s that the job may wait */
    kill(host, SIGCONT);
    usleep(100000);
    kill(process, SIGCONT);
    expect_child_to_succeed(host);
}

static void *read_often(void *failures) {
    for (int i = 0; i < 50; i++)
        *(_Atomic int *)failures += !reads_cloud();
    return NULL;
}

static void workers_outlast_the_threads_that_started_them(void **state) {
    pthread_t threads[4];
    _Atomic int failures = 0;
    (void)state;
    own_worker();
    int descriptors = count_descriptors(getpid());
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            assert_int_equal(pthread_create(threads + i, NULL, read_often, (void *)&failures), 0);
        for (size_t i = 0; i < COUNT_OF(threads); i++)
            pthread_join(threads[i], NULL);
    }
    assert_int_equal(failures, 0);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), 0);
    assert_in_range(count_descriptors(getpid()), descriptors, descriptors + 2 * (COUNT_OF(threads) - 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_death_costs_one_file),
                                       cmocka_unit_test(a_hang_costs_one_file),
                                       cmocka_unit_test(a_blow_up_costs_one_file),
                                       cmocka_unit_test(an_idle_workers_death_costs_nothing),
                                       cmocka_unit_test(limits_follow_the_files_size),
                                       cmocka_unit_test(no_socket_can_be_made),
                                       cmocka_unit_test(a_worker_holds_nothing_of_the_hosts),
                                       cmocka_unit_test(signals_to_stop_are_the_hosts_to_act_on),
                                       cmocka_unit_test(paths_mean_what_they_do_to_the_host),
                                       cmocka_unit_test(a_host_may_fork_and_close_its_streams),
                                       cmocka_unit_test(a_host_may_ignore_its_children),
                                       cmocka_unit_test(a_busy_worker_dies_with_its_host),
                                       cmocka_unit_test(time_spent_stopped_does_not_count),
                                       cmocka_unit_test(workers_outlast_the_threads_that_started_them)};
    return cmocka_run_group_tests(tests, set_up, leave_scratch);
}
