#include "source/kept.h"

#include "base/memory.h"
#include "formats/traits.h"
#include "geometry/shape.h"
#include "source/collection.h"

#include <string.h>

/* Making room lists the whole cache, so a process does it once for this much. */
enum { ROOM_AT_ONCE = 128 << 20, ROOM_FOR_BLOCKS = 3 * 4096 };

static content_hash key_of(const kept_mesh *place, const char *blob) {
    char name[128];
    snprintf(name, sizeof name, "mesh %s %s %s %u %zu", blob, PACKAGE_VERSION, format_of(place->path)->name,
             format_reading_version(place->path), sizeof(shape));
    return store_subkey(place->content, name);
}

static bool hash_file(const kept_mesh *place, content_hash *content) {
    return place->store.folder &&
           collection_hash(place->path, &(ssk_options){.memory = place->memory}, content) == SSK_OK;
}

static bool get_blob(kept_mesh *place, const char *blob, void *bytes, size_t size) {
    content_hash key = key_of(place, blob);
    return bytes && store_touch(&place->store, key) && store_get(&place->store, key, bytes, size);
}

static bool split(const char *joined, const size_t sizes[WORKER_PARTS], worker_result *answer) {
    for (int i = 0; i < WORKER_PARTS; joined += sizes[i++]) {
        if (sizes[i] && !(answer->parts[i].bytes = NEW(char, sizes[i] + 1)))
            return false;
        if ((answer->parts[i].size = sizes[i]))
            memcpy(answer->parts[i].bytes, joined, sizes[i]);
    }
    return true;
}

bool kept_find(kept_mesh *place, worker_result *answer) {
    size_t sizes[WORKER_PARTS], total = 0;
    *answer = (worker_result){0};
    store_open(&place->store); /* after a failure it keeps nothing */
    if (!hash_file(place, &place->content) || !get_blob(place, "sizes", sizes, sizeof sizes))
        return false;
    for (int i = 0; i < WORKER_PARTS; i++)
        total += sizes[i];
    char *joined = !place->memory || total <= place->memory / 2 ? memory_aligned(total) : NULL;
    bool is_found = get_blob(place, "parts", joined, total) && split(joined, sizes, answer);
    free(joined);
    if (!is_found)
        worker_result_free(answer);
    return is_found;
}

static void take_room(blob_store *store, int64_t bytes) {
    static _Atomic int64_t spare;
    if (bytes > store->limit / 2)
        return;
    store->room = bytes;
    if (atomic_fetch_sub(&spare, bytes) >= bytes)
        return;
    int64_t wanted = MAX(bytes, MIN(ROOM_AT_ONCE, store->limit / 8));
    store_make_room(store, 1, (size_t)wanted, 1);
    spare = MIN(store->room, wanted) - bytes;
}

void kept_put(kept_mesh *place, const worker_result *answer) {
    size_t sizes[WORKER_PARTS], total = 0;
    content_hash now;
    if (!hash_file(place, &now) || !hash_equal(now, place->content))
        return;
    for (int i = 0; i < WORKER_PARTS; i++)
        total += sizes[i] = answer->parts[i].size;
    char *joined = memory_aligned(total), *end = joined;
    if (!joined)
        return;
    for (int i = 0; i < WORKER_PARTS; i++)
        end = sizes[i] ? mempcpy(end, answer->parts[i].bytes, sizes[i]) : end;
    take_room(&place->store, (int64_t)total + ROOM_FOR_BLOCKS);
    store_put(&place->store, key_of(place, "parts"), joined, total);
    store_put(&place->store, key_of(place, "sizes"), sizes, sizeof sizes);
    free(joined);
}

void kept_close(kept_mesh *place) { store_close(&place->store); }
