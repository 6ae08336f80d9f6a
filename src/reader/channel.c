#include "reader/channel.h"

#include "base/memory.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

enum { SLICE = 4 << 20 };

bool channel_wait(int milliseconds) {
    return poll(&(struct pollfd){.fd = WORKER_CHANNEL, .events = POLLIN}, 1, milliseconds) != 0;
}

static void receive(void *bytes, size_t size, int *enclosed) {
    for (size_t done = 0; done < size;) {
        union {
            struct cmsghdr header;
            char space[CMSG_SPACE(sizeof(int))];
        } control;
        struct msghdr message = {.msg_iov = &(struct iovec){(char *)bytes + done, size - done},
                                 .msg_iovlen = 1,
                                 .msg_control = &control,
                                 .msg_controllen = sizeof control};
        ssize_t got = TEMP_FAILURE_RETRY(recvmsg(WORKER_CHANNEL, &message, MSG_CMSG_CLOEXEC));
        if (got <= 0)
            _exit(got < 0);
        if (CMSG_FIRSTHDR(&message))
            memcpy(enclosed, CMSG_DATA(&control.header), sizeof *enclosed);
        done += (size_t)got;
    }
}

void channel_receive(worker_request *request, char text[WORKER_MAX_TEXT], int *enclosed) {
    *enclosed = -1;
    receive(request, sizeof *request, enclosed);
    if (request->job >= JOB_COUNT || !request->text_size || request->text_size > WORKER_MAX_TEXT)
        _exit(1);
    receive(text, request->text_size, enclosed);
    text[request->text_size - 1] = '\0';
}

/* So that a large shape is never held twice, here and in the library. */
static void release_pages(char *bytes, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), before = -(uintptr_t)bytes % page;
    if (size >= before + page)
        madvise(bytes + before, (size - before) / page * page, MADV_DONTNEED);
}

static void send_answer(worker_answer answer, const ssk_buffer parts[WORKER_PARTS]) {
    ssk_buffer left[1 + WORKER_PARTS] = {{&answer, sizeof answer}};
    size_t total = sizeof answer;
    for (int i = 0; i < WORKER_PARTS; i++) {
        left[1 + i] = parts[i];
        total += answer.sizes[i] = parts[i].size;
    }
    while (total) {
        struct iovec slice[COUNT_OF(left)];
        for (size_t i = 0, room = SLICE; i < COUNT_OF(left); room -= slice[i++].iov_len)
            slice[i] = (struct iovec){left[i].bytes, MIN(left[i].size, room)};
        ssize_t sent = TEMP_FAILURE_RETRY(writev(WORKER_CHANNEL, slice, COUNT_OF(slice)));
        if (sent <= 0)
            _exit(1);
        total -= (size_t)sent;
        for (ssk_buffer *part = left; sent; part++) {
            size_t step = MIN((size_t)sent, part->size);
            if (!step)
                continue;
            if (total)
                release_pages(part->bytes, step);
            *part = (ssk_buffer){(char *)part->bytes + step, part->size - step};
            sent -= (ssize_t)step;
        }
    }
}

void channel_answer(int status, uint64_t opened, const ssk_buffer parts[WORKER_PARTS]) {
    send_answer((worker_answer){.status = status, .opened = opened}, parts);
}

int channel_ask_for_scratch(uint64_t key, uint64_t opened) {
    char reply[sizeof(worker_request) + 1];
    int scratch = -1;
    send_answer((worker_answer){.status = ANSWER_NEEDS_SCRATCH, .opened = opened, .scratch_key = key},
                (ssk_buffer[WORKER_PARTS]){{0}});
    receive(reply, sizeof reply, &scratch);
    return scratch;
}
