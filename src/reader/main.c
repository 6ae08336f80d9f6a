/* shapeseek-worker: does the library's jobs on files that nobody has vouched for, one at a time. */
#include "base/c_locale.h"
#include "base/memory.h"
#include "reader/channel.h"
#include "reader/confine.h"
#include "reader/jobs.h"
#include "reader/members.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { IDLE_MS = 2000 };
/* Memory up to these sizes is used again for the next file, which saves the kernel clearing it. */
enum { LARGEST_KEPT_BLOCK = 4 << 20, KEPT_HEAP = 16 << 20, SOCKET_BUFFER = 4 << 20 };

static void answer_failure(ssk_status status) {
    if (status == SSK_NO_MEMORY)
        error_set("reading it takes more memory than there is, or than the limit of %.0f MB",
                  (double)confine_memory() / 1e6);
    const char *message = error_message();
    channel_answer(status, confine_opened(), (ssk_buffer[WORKER_PARTS]){{(char *)message, strlen(message)}});
}

static void serve_request(void) {
    static char text[WORKER_MAX_TEXT];
    worker_request request;
    int enclosed;
    ssk_buffer parts[WORKER_PARTS] = {{0}};
    channel_receive(&request, text, &enclosed);
    confine_job(request.limits);
    ssk_status status = request.enclosure == WITH_FOLDER && fchdir(enclosed) != 0
                            ? FAIL(SSK_IO, "%s", c_strerror(errno))
                            : job_do(&request, text, request.enclosure == WITH_FILE ? enclosed : -1, parts);
    if (confine_ran_out())
        status = SSK_NO_MEMORY;
    if (request.enclosure == WITH_FOLDER)
        (void)!chdir("/");
    if (enclosed >= 0)
        close(enclosed);
    if (status == SSK_OK)
        channel_answer(status, confine_opened(), parts);
    else
        answer_failure(status);
    for (int i = 0; i < WORKER_PARTS; i++)
        free(parts[i].bytes);
}

int main(int count, char **arguments) {
    (void)arguments;

    if (count != 1 ||
        setsockopt(WORKER_CHANNEL, SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER}, sizeof(int)) != 0) {
        fputs("shapeseek-worker is started by libshapeseek, and has no use of its own\n", stderr);
        return 2;
    }
    fcntl(WORKER_CHANNEL, F_SETFD, FD_CLOEXEC);

    (void)!chdir("/"); /* so that no mount is kept busy */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BLOCK);
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP);
    confine_process();
    for (;;) {
        serve_request();
        if (!channel_wait(IDLE_MS)) {
            members_forget();
            malloc_trim(0);
        }
    }
}
