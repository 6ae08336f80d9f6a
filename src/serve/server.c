/* Sets the server up, runs it and takes it down. */
#include "serve/server.h"

#include "base/options.h"
#include "serve/address.h"
#include "serve/http.h"
#include "serve/limits.h"

#include <errno.h>
#include <unistd.h>

static int is_stopping(void *user, const char *task, size_t done, size_t total) {
    (void)task, (void)done, (void)total;
    return ((server *)user)->stopping;
}

static ssk_status choose_address(const server_settings *settings, address *place) {
    if (!address_parse(settings->listen, true, place))
        return give_up(settings, SSK_INVALID,
                       "--listen takes an address and a port, such as 127.0.0.1:8337 or [::1]:8337, not '%s'",
                       settings->listen);
    if (!address_is_loopback(place) && !settings->token_file)
        return give_up(settings, SSK_INVALID, "other machines can reach %s, so it needs --token-file FILE",
                       settings->listen);
    return SSK_OK;
}

static ssk_status open_index(server *s) {
    ssk_status status = ssk_index_open(s->settings->index, &s->options, &s->index);
    return status == SSK_OK ? SSK_OK : give_up(s->settings, status, "%s", ssk_last_error());
}

static ssk_status listen_and_serve(server *s, address *place) {
    int listener = address_listen(place);
    if (listener < 0)
        return give_up(s->settings, SSK_IO, "cannot listen at %s: %s%s", s->settings->listen, strerror(errno),
                       errno == EADDRINUSE ? "; choose another port with --listen" : "");
    char url[URL_SIZE];
    address_url(place, url);
    access_name_cookie(&s->access, address_port(place));
    return http_serve(s, listener, url, !address_is_loopback(place));
}

static ssk_status run(const server_settings *settings) {
    server s = {
        .settings = settings, .options = settings->options, .duplicates.lock = PTHREAD_MUTEX_INITIALIZER};
    cpus_unbind_threads(1);
    s.options.progress = is_stopping;
    s.options.skipped = NULL;
    s.options.user = &s;
    cache *const caches[] = {&s.thumbnails, &s.meshes, &s.kept_uploads};
    for (size_t i = 0; i < COUNT_OF(caches); i++)
        cache_init(caches[i], caches[i] == &s.kept_uploads ? ALL_UPLOADS_BYTES : CACHE_BYTES);

    address place;
    ssk_status status = choose_address(settings, &place);
    if (status == SSK_OK)
        status = access_load(&s.access, settings);
    if (status == SSK_OK)
        status = page_load(settings, &s.page);
    if (status == SSK_OK)
        status = open_index(&s);
    if (status == SSK_OK)
        status = listen_and_serve(&s, &place);

    duplicates_clear(&s.duplicates);
    ssk_index_close(s.index);
    page_free(s.page);
    for (size_t i = 0; i < COUNT_OF(caches); i++)
        cache_destroy(caches[i]);
    alarm(0);
    return status;
}

__attribute__((visibility("default"))) const server_module ssk_module = {run};
