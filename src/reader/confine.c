#include "reader/confine.h"

#include "base/memory.h"
#include "reader/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Fewer bytes than this change the allowances too little to be worth a note. */
enum { LEAST_NOTED = 1 << 20 };
/* A glTF that names one buffer over and over must not buy itself time without end. */
enum { MOST_TIMES_LARGEST = 16 };

static const int resources[] = {RLIMIT_CPU, RLIMIT_DATA, RLIMIT_FSIZE};
static struct rlimit inherited[COUNT_OF(resources)];
static rlim_t in_force[COUNT_OF(resources)];
static uint64_t data_at_start; /* under a sanitizer, terabytes */

static struct {
    worker_limits limits;
    double cpu_before;
    uint64_t opened, largest, noted;
    bool files_are_free;
} job;

#ifdef __SANITIZE_ADDRESS__
SSK_API const char *__asan_default_options(void);
const char *__asan_default_options(void) { return "allocator_may_return_null=1"; }
#endif

#if defined(__x86_64__)
#define NATIVE_CALLS AUDIT_ARCH_X86_64
#elif defined(__AARCH64EL__)
#define NATIVE_CALLS AUDIT_ARCH_AARCH64
#endif

/* Where the kernel has no such filters, as under an emulator, the readers' own checks remain. */
static void deny_sockets(void) {
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
#ifdef NATIVE_CALLS
#define DENY BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define DENY_IF(test, number) BPF_JUMP(BPF_JMP | (test) | BPF_K, number, 0, 1), DENY
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, NATIVE_CALLS, 1, 0),
        DENY,
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        DENY_IF(BPF_JGE, 0x40000000), /* x32's numbers */
        DENY_IF(BPF_JEQ, SYS_socket),
        DENY_IF(BPF_JEQ, SYS_connect),
        DENY_IF(BPF_JEQ, SYS_io_uring_setup), /* which can make sockets too */
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    /* Without the flag, older kernels slow a filtered process down to guard it against speculation. */
    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
            &(struct sock_fprog){COUNT_OF(rules), rules});
#endif
}

/* The sixth number in statm. */
static uint64_t data_in_use(void) {
    char text[256] = "", *rest = text;
    int descriptor = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    uint64_t pages = 0;
    if (descriptor < 0)
        return 0;
    if (read(descriptor, text, sizeof text - 1) > 0)
        for (int field = 0; field < 6; field++)
            pages = strtoull(rest, &rest, 10);
    close(descriptor);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* When the machine runs out of memory, the kernel is to kill a worker rather than the run. */
static void volunteer_for_killing(void) {
    int descriptor = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)!write(descriptor, "1000", 4);
        close(descriptor);
    }
}

/* errno alone would not do: malloc() leaves it set when it has only had to look elsewhere. */
bool confine_ran_out(void) {
    struct rusage usage;
    return errno == ENOMEM && getrusage(RUSAGE_SELF, &usage) == 0 &&
           (uint64_t)usage.ru_maxrss * 1024 > confine_memory() / 4;
}

/* A crash for want of memory ends as the kernel would have ended it, so that the file is not blamed. */
static void on_crash(int number) { raise(confine_ran_out() ? SIGKILL : number); }

void confine_process(void) {
    const struct sigaction once = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND};
    sigaction(SIGABRT, &once, NULL);
    sigaction(SIGSEGV, &once, NULL);
    /* One byte is too few for a core file, and unlike 0 also keeps the core from a crash reporter. */
    if (setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1}) != 0)
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        getrlimit(resources[i], inherited + i);
    data_at_start = data_in_use();
    volunteer_for_killing();
    deny_sockets();
}

uint64_t confine_opened(void) { return job.noted; }
uint64_t confine_memory(void) { return allowed_memory(job.limits, job.noted); }

/* Unpacked members are files in memory, so the limit on files' sizes is the one on memory. */
static void apply_allowances(void) {
    const rlim_t wanted[] = {(rlim_t)ceil(job.cpu_before + allowed_seconds(job.limits, job.noted)),
                             data_at_start + confine_memory(),
                             job.files_are_free ? RLIM_INFINITY : confine_memory()};
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        if (wanted[i] != in_force[i]) {
            setrlimit(resources[i],
                      &(struct rlimit){MIN(wanted[i], inherited[i].rlim_cur), inherited[i].rlim_max});
            in_force[i] = wanted[i];
        }
}

void confine_job(worker_limits limits) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    job.limits = limits;
    job.cpu_before = (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
    job.opened = job.largest = job.noted = 0;
    apply_allowances();
    errno = 0;
}

void confine_files(bool limited) {
    job.files_are_free = !limited;
    apply_allowances();
}

void confine_allow(uint64_t size) {
    job.largest = MAX(job.largest, size);
    job.opened = MIN(job.opened + size, MOST_TIMES_LARGEST * job.largest);
    if (job.opened - job.noted < LEAST_NOTED)
        return;
    job.noted = job.opened;
    apply_allowances();
    channel_answer(ANSWER_NOT_YET, job.noted, (ssk_buffer[WORKER_PARTS]){{0}});
}
