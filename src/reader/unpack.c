#include "reader/unpack.h"

#include "base/memory.h"
#include "base/module.h"
#include "reader/confine.h"
#include "reader/unpack_module.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LEAST_STREAMED = 1 << 20, THREAD_STACK = 1 << 20 };

/* A pair of sockets rather than a pipe, since it can be shut while a reader still holds a copy of its end. */
typedef struct stream {
    zip_member member;
    span packed;
    int ends[2];
    pthread_t filler;
    ssk_status status;
    char cause[UNPACK_CAUSE_SIZE];
    struct stream *next;
} stream;

static const unpack_module *unpacker;
static stream *streams;

static ssk_status fail_to_open(void) { return FAIL_ERRNO("cannot be unpacked"); }

static ssk_status open_in_memory(const zip_member *member, span packed, int *descriptor) {
    char cause[UNPACK_CAUSE_SIZE];
    if (member->size > confine_memory())
        return FAIL(SSK_NO_MEMORY, "too large to unpack in memory");
    if ((*descriptor = memfd_create("member", MFD_CLOEXEC)) < 0)
        return fail_to_open();
    ssk_status status = member->size ? unpacker->unpack(member, packed, *descriptor, cause) : SSK_OK;
    lseek(*descriptor, 0, SEEK_SET);
    if (status == SSK_OK)
        return SSK_OK;
    close(*descriptor);
    return FAIL(status, "%s", cause);
}

static void *fill(void *user) {
    stream *flow = user;
    flow->status = unpacker->unpack(&flow->member, flow->packed, flow->ends[1], flow->cause);
    shutdown(flow->ends[1], SHUT_WR);
    return NULL;
}

static void free_stream(stream *flow) {
    close(flow->packed.descriptor);
    close(flow->ends[0]);
    close(flow->ends[1]);
    free(flow);
}

static bool start_filler(stream *flow) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK);
    errno = pthread_create(&flow->filler, &attributes, fill, flow);
    pthread_attr_destroy(&attributes);
    return !errno;
}

/* The stream has descriptors of its own, since the reader and the cache of archives close theirs at will. */
static ssk_status open_stream(const zip_member *member, span packed, int *descriptor) {
    stream *flow = NEW(stream, 1);
    if (!flow)
        return SSK_NO_MEMORY;
    *flow = (stream){.member = *member, .packed = packed, .ends = {-1, -1}, .next = streams};
    *descriptor = -1;
    if ((flow->packed.descriptor = fcntl(packed.descriptor, F_DUPFD_CLOEXEC, 0)) >= 0 &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, flow->ends) == 0 &&
        (*descriptor = fcntl(flow->ends[0], F_DUPFD_CLOEXEC, 0)) >= 0 && start_filler(flow)) {
        streams = flow;
        return SSK_OK;
    }
    ssk_status status = fail_to_open();
    if (*descriptor >= 0)
        close(*descriptor);
    free_stream(flow);
    return status;
}

ssk_status unpack_open(const zip *archive, const zip_member *member, bool seekable, int *descriptor) {
    span packed;
    if (!unpacker) {
        const void *table;
        TRY(module_load("zip", "reading inside a ZIP archive", &table));
        unpacker = table;
    }
    TRY(zip_packed_bytes(archive, member, &packed));
    confine_allow(member->size);
    return (seekable || member->size < LEAST_STREAMED ? open_in_memory : open_stream)(member, packed,
                                                                                      descriptor);
}

static ssk_status end_streams(bool drained) {
    ssk_status status = SSK_OK;
    for (stream *flow; (flow = streams); free_stream(flow)) {
        char rest[1 << 16];
        streams = flow->next;
        while (drained && read(flow->ends[0], rest, sizeof rest) > 0)
            ;
        shutdown(flow->ends[0], SHUT_RD);
        pthread_join(flow->filler, NULL);
        if (flow->status != SSK_OK && flow->status != SSK_CANCELLED)
            status = FAIL(flow->status, "%s", flow->cause);
    }
    return status;
}

ssk_status unpack_verify(void) { return end_streams(true); }
ssk_status unpack_abandon(void) { return end_streams(false); }
