#include "serve/downloads.h"

#include "serve/entries.h"
#include "serve/limits.h"
#include "serve/server.h"

#include <stdatomic.h>
#include <stdio.h>

/* A file is sent from memory, so that what is sent is what was checked. These are the bytes being held. */
static _Atomic size_t held;

static void give_back(blob *sent) { held -= sent->weight; }

/* A file past the limit may still go alone. */
static bool reserve(request *r, size_t bytes) {
    size_t before = atomic_fetch_add(&held, bytes);
    if (!before || before + bytes <= ALL_DOWNLOADS_BYTES)
        return true;
    held -= bytes;
    return refuse(r, MHD_HTTP_SERVICE_UNAVAILABLE, "the server is busy with other downloads; try again soon");
}

/* RFC 8187's form, in which a name cannot end the header or add to it. */
static void name_attachment(request *r, const char *path) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._";
    json_t *text = r->server->settings->text(basename(path));
    char *end = stpcpy(r->disposition, "attachment; filename*=UTF-8''");
    const char *name = text ? json_string_value(text) : "";
    /* An overlong name keeps its end, which has the extension. */
    while (strlen(name) > LONGEST_NAME || (*name & 0xc0) == 0x80)
        name++;
    for (; *name; name++)
        end += sprintf(end, strchr(plain, *name) ? "%c" : "%%%02X", (unsigned char)*name);
    json_decref(text);
}

static void send_file(request *r, const ssk_entry *entry) {
    if (!request_is_wanted(r) || !reserve(r, entry->bytes))
        return;
    ssk_buffer content;
    ssk_status status = ssk_read_entry(entry, &r->server->options, &content);
    if (status == SSK_OK)
        reply_blob(r, blob_take(BYTES_TYPE, &content));
    else if (status == SSK_UNSUPPORTED)
        refuse_file(r, status, ssk_last_error());
    else
        refuse(r, MHD_HTTP_CONFLICT, "%s", ssk_last_error());
    if (r->status == MHD_HTTP_OK) {
        r->body->weight = r->body->size;
        r->body->on_free = give_back;
        held += r->body->weight;
        name_attachment(r, entry->path);
    }
    held -= entry->bytes;
}

void downloads_entry(request *r) {
    ssk_entries found;
    if (entries_find(r, r->id, &found))
        send_file(r, found.entries);
    ssk_entries_free(&found);
}
