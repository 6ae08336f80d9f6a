#include "import/repository.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/module.h"
#include "base/options.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MEGABYTE = 1000 * 1000, WEIGHTS_LIMIT_GB = 16, RETRIES = 4, LONGEST_WAIT_SECONDS = 60 };

bool is_plain_path(const char *text, int slashes) {
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-";
    for (;; text++) {
        size_t length = strspn(text, allowed);
        if (!length || *text == '.')
            return false;
        text += length;
        if (*text != '/' || slashes-- == 0)
            return !*text;
    }
}

static bool is_hash(const char *text, size_t digits) {
    return strlen(text) == digits && strspn(text, "0123456789abcdef") == digits;
}

/* ---- The cache ---- */

path_text repository_snapshot(const repository *repo) {
    return path_format("%s/snapshots/%s", repo->folder.text, repo->commit);
}

static path_text absence_marker(const repository *repo, const char *file) {
    return path_format("%s/.no_exist/%s/%s", repo->folder.text, repo->commit, file);
}

static path_text reference(const repository *repo) {
    return path_format("%s/refs/%s", repo->folder.text, repo->revision);
}

static ssk_status create_parent(path_text path) {
    *strrchr(path.text, '/') = '\0';
    return folder_create(path.text);
}

static ssk_status write_small_file(path_text path, const char *text) {
    TRY(create_parent(path));
    return file_write(path.text, text, strlen(text), false);
}

static bool read_reference(const repository *repo, char commit[SHA1_DIGITS + 1]) {
    ssk_buffer file = {0};
    bool pinned = is_hash(repo->revision, SHA1_DIGITS);
    if (!pinned && file_read(reference(repo).text, HEADER_SIZE, &file) != SSK_OK)
        return false;
    snprintf(commit, SHA1_DIGITS + 1, "%.40s", pinned ? repo->revision : (char *)file.bytes);
    free(file.bytes);
    return is_hash(commit, SHA1_DIGITS);
}

ssk_status repository_remember(const repository *repo) {
    char known[SHA1_DIGITS + 1];
    if (read_reference(repo, known) && strcmp(known, repo->commit) == 0)
        return SSK_OK;
    return write_small_file(reference(repo), repo->commit);
}

static void start(repository *repo) {
    const char *slash = strchr(repo->name, '/');
    repo->folder = path_format("%s/models--%.*s--%s", repo->environment.cache.text, (int)(slash - repo->name),
                               repo->name, slash + 1);
    repo->module = NULL;
    repo->commit[0] = '\0';
}

ssk_status repository_use_cache(repository *repo) {
    start(repo);
    if (read_reference(repo, repo->commit))
        return SSK_OK;
    return FAIL(SSK_IO, "no such file or folder, and not in the hub's cache, %s",
                repo->environment.cache.text);
}

static bool is_cached(const repository *repo, const char *file) {
    return access(path_inside(repository_snapshot(repo).text, file).text, F_OK) == 0;
}

/* Python fetches only what it needs, and a file that was never fetched must not pass for an absent one. */
static ssk_status find_in_cache(const repository *repo, const char *file, bool *exists) {
    bool cached = is_cached(repo, file);
    if (exists)
        *exists = cached;
    if (cached || (exists && access(absence_marker(repo, file).text, F_OK) == 0))
        return SSK_OK;
    return FAIL(SSK_IO, "the hub's cache lacks its %s; import it once with the hub in reach", file);
}

static ssk_status copy_file(const char *from, const char *to) {
    ssk_buffer content;
    TRY(file_map(from, &content));
    ssk_status status = file_claim(to);
    if (status == SSK_OK)
        status = file_write(to, content.bytes, content.size, true);
    munmap(content.bytes, content.size);
    return status;
}

/* Takes the place of an entry that is absent or wrong. Where there are no links, a blob that `is_new` moves,
 * and one that other snapshots may need is copied. */
static ssk_status enter_blob(path_text entry, const char *blob, bool is_new) {
    TRY(create_parent(entry));
    unlink(entry.text);
    /* Another process may make the same link meanwhile. */
    if (symlink(path_format("../../blobs/%s", basename(blob)).text, entry.text) == 0 || errno == EEXIST)
        return SSK_OK;
    if (!is_new)
        return copy_file(blob, entry.text);
    return rename(blob, entry.text) == 0 ? SSK_OK : FAIL_ERRNO(entry.text);
}

/* ---- The hub ---- */

typedef struct {
    repository *repo;
    const char *name;
    char hash[SHA256_DIGITS + 1]; /* "" if the commit has no such file */
    size_t size;                  /* 0 if the hub does not say */
    size_t received;
    replacement copy;
    ssk_status status; /* of the callbacks */
} remote_file;

ssk_status repository_use_hub(repository *repo) {
    start(repo);
    const void *table;
    repo->unreachable = true;
    TRY(module_load("hub", "no such file or folder, and downloading", &table));
    repo->unreachable = false;
    repo->module = table;
    return SSK_OK;
}

static size_t size_limit(const remote_file *file) {
    return strcmp(path_extension(file->name), "json") == 0 ? JSON_LIMIT
                                                           : (size_t)WEIGHTS_LIMIT_GB * 1000 * MEGABYTE;
}

static bool receive(void *user, const void *bytes, size_t size) {
    remote_file *file = user;
    file->received += size;
    if (file->received > (file->size ? file->size : size_limit(file)))
        file->status = FAIL(SSK_DAMAGED, "the hub sent more of %s than it announced", file->name);
    else if (fwrite(bytes, 1, size, file->copy.stream) != size)
        file->status = FAIL_ERRNO(file->copy.target);
    return file->status == SSK_OK;
}

static bool proceed(void *user) {
    remote_file *file = user;
    if (file->status == SSK_OK)
        file->status =
            report_progress(file->repo->options, path_format("downloading %s, MB", file->name).text,
                            divide_up(file->received, MEGABYTE), divide_up(file->size, MEGABYTE));
    return file->status == SSK_OK;
}

static path_text address(const repository *repo, const char *file) {
    char revision[3 * HUB_NAME_SIZE], *end = revision;
    for (const char *c = *repo->commit ? repo->commit : repo->revision; *c; c++)
        end += *c == '/' ? sprintf(end, "%%2F") : sprintf(end, "%c", *c);
    return path_format("%s/%s/resolve/%s/%s", repo->environment.endpoint.text, repo->name, revision, file);
}

/* In short steps, so that it can be interrupted. */
static ssk_status wait_tenths(remote_file *file, long tenths) {
    while (tenths-- > 0 && proceed(file))
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    return file->status;
}

static bool is_busy(const transfer_response *response) {
    return response->status == 429 || response->status >= 500;
}

/* Asks a busy hub again: when it says, or after 0.5, 1, 2 and 4 seconds. Only a success has a body. */
static bool exchange_patiently(remote_file *file, const transfer_request *request,
                               transfer_response *response) {
    for (int retry = 0;; retry++) {
        if (!file->repo->module->exchange(request, response))
            return false;
        char *end;
        long seconds = strtol(response->retry_after, &end, 10);
        bool told = end > response->retry_after && seconds >= 0;
        if (!is_busy(response) || retry == RETRIES || seconds > LONGEST_WAIT_SECONDS ||
            wait_tenths(file, told ? 10 * seconds : 5L << retry) != SSK_OK)
            return true;
    }
}

static ssk_status ask(remote_file *file, bool for_content, transfer_response *response) {
    repository *repo = file->repo;
    const hub_environment *environment = &repo->environment;
    path_text url = address(repo, file->name);
    transfer_request request = {
        .url = url.text,
        .token = *environment->token && !repo->token_refused ? environment->token : NULL,
        .timeout = for_content ? environment->download_timeout : environment->describe_timeout,
        .receive = for_content ? receive : NULL,
        .proceed = proceed,
        .user = file};
    bool answered = exchange_patiently(file, &request, response);
    /* The hub refuses a stale token even where it needs none. */
    if (answered && response->status == 401 && request.token) {
        request.token = NULL;
        answered = exchange_patiently(file, &request, response);
        repo->token_refused = true;
    }
    TRY(file->status);
    repo->unreachable = !answered || is_busy(response);
    if (answered)
        return SSK_OK;
    return *repo->commit
               ? FAIL(SSK_IO, "fetching %s from the hub failed: %s", file->name, response->problem)
               : FAIL(SSK_IO, "no such file or folder, and the hub is out of reach: %s", response->problem);
}

static ssk_status explain_refusal(const remote_file *file, const transfer_response *response) {
    const repository *repo = file->repo;
    const char *advice = *repo->environment.token ? "check the token and its rights" : "set HF_TOKEN";
    if (strcmp(response->error_code, "GatedRepo") == 0)
        return FAIL(SSK_IO, "the repository is gated: accept its terms on its page at the hub, and %s",
                    advice);
    if (strcmp(response->error_code, "RevisionNotFound") == 0)
        return FAIL(SSK_IO, "the repository has no revision %s", repo->revision);
    /* The hub answers a stranger in the same way for an absent repository and a private one. */
    if (!*repo->commit && (response->status == 401 || response->status == 404))
        return FAIL(
            SSK_IO,
            "no such file or folder, and no such repository on the hub (HTTP %ld); if it is private, %s",
            response->status, advice);
    if (response->status == 401 || response->status == 403)
        return FAIL(SSK_IO, "the hub denies access to %s (HTTP %ld); %s", file->name, response->status,
                    advice);
    return FAIL(SSK_IO, "the hub answered HTTP %ld for %s", response->status, file->name);
}

/* The commit and the hash become paths, so nothing but their digits is taken. */
static ssk_status take_description(remote_file *file, transfer_response *response) {
    repository *repo = file->repo;
    char *hash = response->etag + strspn(response->etag, "W/\"");
    hash[strcspn(hash, "\"")] = '\0';
    const char *commit = *response->commit ? response->commit : repo->commit;
    if (!is_hash(commit, SHA1_DIGITS) || !(is_hash(hash, SHA1_DIGITS) || is_hash(hash, SHA256_DIGITS)))
        return FAIL(SSK_DAMAGED, "the hub gives no valid commit and hash for %s, so it cannot be verified",
                    file->name);
    const char *wanted = is_hash(repo->revision, SHA1_DIGITS) ? repo->revision : repo->commit;
    if (*wanted && strcmp(commit, wanted) != 0)
        return FAIL(SSK_DAMAGED, "the hub offers %s from another commit than %s", file->name, wanted);
    memmove(repo->commit, commit, sizeof repo->commit);
    memcpy(file->hash, hash, strlen(hash) + 1);
    file->size = strtoull(response->size, NULL, 10);
    if (file->size > size_limit(file))
        return FAIL(SSK_UNSUPPORTED, "%s is larger than the limit of %zu MB", file->name,
                    size_limit(file) / MEGABYTE);
    return SSK_OK;
}

static ssk_status describe(remote_file *file, bool optional) {
    transfer_response response;
    TRY(ask(file, false, &response));
    if (response.status == 200)
        return take_description(file, &response);
    bool absent = response.status == 404 &&
                  (!*response.error_code || strcmp(response.error_code, "EntryNotFound") == 0);
    if (!absent || !optional)
        return explain_refusal(file, &response);
    if (!*file->repo->commit && is_hash(response.commit, SHA1_DIGITS))
        memcpy(file->repo->commit, response.commit, sizeof file->repo->commit);
    return SSK_OK;
}

static ssk_status verify(const remote_file *file, const char *path) {
    ssk_buffer content;
    char digits[SHA256_DIGITS + 1] = "";
    TRY(file_map(path, &content));
    const transfer_module *module = file->repo->module;
    if (!file->size || content.size == file->size)
        (strlen(file->hash) == SHA1_DIGITS ? module->git_sha1 : module->sha256)(content.bytes, content.size,
                                                                                digits);
    munmap(content.bytes, content.size);
    if (strcmp(digits, file->hash) != 0)
        return FAIL(SSK_DAMAGED, "the download of %s does not have the size and hash that the hub announced",
                    file->name);
    return SSK_OK;
}

static ssk_status fill_copy(remote_file *file) {
    transfer_response response;
    TRY(ask(file, true, &response));
    if (response.status != 200)
        return explain_refusal(file, &response);
    if (!file->received)
        return FAIL(SSK_DAMAGED, "the hub sent an empty %s", file->name);
    return fflush(file->copy.stream) == 0 ? verify(file, file->copy.temporary)
                                          : FAIL_ERRNO(file->copy.target);
}

static ssk_status announce(const remote_file *file) {
    if (file->size < MEGABYTE)
        return SSK_OK;
    path_text notice = path_format("Downloading %s of %s: %zu MB.", file->name, file->repo->name,
                                   divide_up(file->size, MEGABYTE));
    return report_progress(file->repo->options, notice.text, 0, 0);
}

static ssk_status download(remote_file *file, path_text blob) {
    TRY(announce(file));
    TRY(replacement_open(&file->copy, blob.text));
    ssk_status status = fill_copy(file);
    if (status == SSK_OK)
        return replacement_commit(&file->copy, true);
    replacement_discard(&file->copy);
    return status;
}

/* Waits for whoever else is downloading this blob. Where the cache takes no locks, `lock` is -1. */
static ssk_status lock_blob(remote_file *file, int *lock) {
    const repository *repo = file->repo;
    path_text path = path_format("%s/.locks/%s/%s.lock", repo->environment.cache.text,
                                 basename(repo->folder.text), file->hash);
    *lock = create_parent(path) == SSK_OK ? open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    while (*lock >= 0 && flock(*lock, LOCK_EX | LOCK_NB) != 0)
        if (errno != EWOULDBLOCK || wait_tenths(file, 1) != SSK_OK) {
            close(*lock);
            *lock = -1;
        }
    return file->status;
}

/* With the lock, a part of the blob can only be what a killed download has left. */
static ssk_status provide_entry(remote_file *file, path_text entry, bool locked) {
    if (verify(file, entry.text) == SSK_OK) /* the lock's last holder made it */
        return SSK_OK;
    path_text blob = path_format("%s/blobs/%s", file->repo->folder.text, file->hash);
    bool is_new = verify(file, blob.text) != SSK_OK;
    if (is_new) {
        TRY(create_parent(blob));
        TRY(locked ? file_claim(blob.text) : SSK_OK);
        TRY(download(file, blob));
    }
    return enter_blob(entry, blob.text, is_new);
}

ssk_status repository_has(repository *repo, const char *name, bool *exists) {
    remote_file file = {.repo = repo, .name = name};
    if (repo->module)
        TRY(describe(&file, true));
    *exists = repo->module ? *file.hash != '\0' : is_cached(repo, name);
    return SSK_OK;
}

ssk_status repository_fetch(repository *repo, const char *name, bool *exists) {
    if (!repo->module)
        return find_in_cache(repo, name, exists);
    remote_file file = {.repo = repo, .name = name};
    TRY(describe(&file, exists != NULL));
    if (exists && !(*exists = *file.hash != '\0')) {
        path_text marker = absence_marker(repo, name);
        return access(marker.text, F_OK) == 0 ? SSK_OK : write_small_file(marker, "");
    }
    path_text entry = path_inside(repository_snapshot(repo).text, name);
    if (verify(&file, entry.text) == SSK_OK)
        return SSK_OK;
    int lock;
    TRY(lock_blob(&file, &lock));
    ssk_status status = provide_entry(&file, entry, lock >= 0);
    if (lock >= 0)
        close(lock);
    return status;
}
