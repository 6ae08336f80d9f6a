#include "serve/http.h"

#include "serve/limits.h"
#include "serve/routes.h"
#include "serve/server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

enum {
    TICK_MS = 1000,
    CLOSING_CONNECTIONS = 64, /* dropped, and not yet closed */
    SKIPPED_BODY_BYTES = 1 << 20
};

static connection *connection_of(struct MHD_Connection *handle) {
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void on_connection(void *user, struct MHD_Connection *handle, void **context,
                          enum MHD_ConnectionNotificationCode code) {
    server *s = user;
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *context = connections_add(
            &s->connections, MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        connections_remove(&s->connections, *context);
}

/* SIZE_MAX when the client does not say. */
static size_t body_size(const request *r) {
    const char *length = request_header(r, MHD_HTTP_HEADER_CONTENT_LENGTH);
    if (request_header(r, MHD_HTTP_HEADER_TRANSFER_ENCODING))
        return SIZE_MAX;
    return length ? MIN(strtoull(length, NULL, 10), SIZE_MAX - 1) : 0;
}

static enum MHD_Result respond(const request *r, connection *c) {
    connection_transfers(c, r->body ? r->body->size : 0);
    return reply_send(r);
}

/* A reply that is sent before the body closes the connection, and a client that is still writing may miss it.
 * So a refusal waits for a small body. */
static enum MHD_Result on_headers(request *r, connection *c, const char *method) {
    size_t size = body_size(r);
    connection_transfers(c, 0);
    routes_choose(r, method, size);
    bool refused_early = !r->next && (size > SKIPPED_BODY_BYTES || request_header(r, MHD_HTTP_HEADER_EXPECT));
    return refused_early ? respond(r, c) : MHD_YES;
}

/* Called for the headers, for each piece of the body, at the end, and again when a lane has finished. */
static enum MHD_Result on_request(void *user, struct MHD_Connection *handle, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_size, void **state) {
    (void)version;
    server *s = user;
    request *r = *state;
    connection *c = connection_of(handle);
    if (!r) {
        if (!c || c->dropped || !(*state = r = malloc(sizeof *r)))
            return MHD_NO;
        *r = (request){.server = s, .connection = handle, .socket = c->socket, .path = path};
        return on_headers(r, c, method);
    }
    if (*piece_size) {
        connection_received(c, *piece_size);
        upload_append(r, piece, *piece_size);
        *piece_size = 0;
        return MHD_YES;
    }
    if (r->next && s->stopping)
        return MHD_NO;
    if (!r->next)
        return respond(r, c);
    connection_waits_for_us(c);
    MHD_suspend_connection(handle);
    lanes_submit(&s->lanes, r);
    return MHD_YES;
}

static void on_request_end(void *user, struct MHD_Connection *handle, void **state,
                           enum MHD_RequestTerminationCode code) {
    (void)user, (void)code;
    request *r = *state;
    if (!r)
        return;
    connection_idles(connection_of(handle));
    upload_discard(r);
    blob_release(r->body);
    free(r);
    *state = NULL;
}

static void run_once(server *s, struct MHD_Daemon *daemon) {
    for (request *r; (r = lanes_take_finished(&s->lanes));)
        MHD_resume_connection(r->connection);
    MHD_run(daemon);
}

static void run_until_stopped(server *s, struct MHD_Daemon *daemon) {
    struct pollfd watched[] = {
        {.fd = MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, .events = POLLIN},
        {.fd = s->lanes.bell, .events = POLLIN}};
    for (double checked = 0; !s->settings->should_stop();) {
        MHD_UNSIGNED_LONG_LONG wait_ms;
        if (MHD_get_timeout(daemon, &wait_ms) != MHD_YES)
            wait_ms = TICK_MS;
        poll(watched, COUNT_OF(watched), (int)MIN(wait_ms, TICK_MS));
        run_once(s, daemon);
        if (seconds_now() - checked >= TICK_MS * 1e-3) {
            connections_expire(&s->connections);
            lanes_expire(&s->lanes);
            checked = seconds_now();
        }
    }
}

static void leave_at_once(int signal) {
    (void)signal;
    _exit(0);
}

/* Reading a file cannot be cancelled and may take minutes. Nothing is lost by leaving in the middle of it:
 * the server writes only uploads, and its workers end with it. */
static void begin_stopping(server *s) {
    s->stopping = true;
    upload_delete_all(&s->upload_space);
    signal(SIGALRM, leave_at_once);
    alarm(STOPPING_SECONDS);
}

/* The index's lane has two threads, so that a long listing holds nothing else up. */
static bool start_lanes(server *s) {
    int threads =
        s->settings->options.threads ? s->settings->options.threads : (int)sysconf(_SC_NPROCESSORS_ONLN);
    return lanes_start(
        &s->lanes,
        (int[LANE_COUNT]){
            [LANE_INDEX] = 2, [LANE_SEARCHES] = 2, [LANE_PREVIEWS] = MAX(threads, 2), [LANE_UPLOADS] = 2});
}

ssk_status http_serve(server *s, int listener, const char *url, bool beyond_loopback) {
    struct MHD_Daemon *daemon = NULL;
    connections_init(&s->connections);
    if (start_lanes(s))
        daemon = MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, s,
                                  MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
                                  MOST_CONNECTIONS + CLOSING_CONNECTIONS, MHD_OPTION_NOTIFY_CONNECTION,
                                  on_connection, s, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, s,
                                  MHD_OPTION_END);
    if (!daemon) {
        int cause = errno;
        lanes_stop(&s->lanes);
        return give_up(s->settings, SSK_IO, "the server cannot start: %s", strerror(cause));
    }
    s->settings->listening(url, beyond_loopback);
    run_until_stopped(s, daemon);
    begin_stopping(s);
    lanes_stop(&s->lanes);
    run_once(s, daemon); /* a daemon cannot stop while a connection is suspended */
    MHD_stop_daemon(daemon);
    return SSK_OK;
}
