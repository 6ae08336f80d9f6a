#include "duplicates/recent.h"

#include "base/memory.h"

#include <string.h>

static void free_place(struct recent_place *unused) {
    surface_free(&unused->loaded);
    free(unused->traits);
}

static void make_room(recent_surfaces *from, const specimen *wanted) {
    size_t bytes = surface_bytes(&wanted->facts.whole.traits);
    for (int i = 0; i < from->count; i++)
        bytes += surface_bytes(from->places[i].traits);
    int kept = from->count;
    while (kept == RECENT_PLACES || (kept > 1 && bytes > from->room))
        bytes -= surface_bytes(from->places[--kept].traits);
    for (int i = kept; i < from->count; i++)
        free_place(&from->places[i]);
    from->count = kept;
}

static ssk_status add_place(recent_surfaces *from, const specimen *wanted) {
    make_room(from, wanted);
    struct recent_place added = {.key = wanted->key, .traits = NEW(signature, 1)};
    ssk_status status =
        added.traits ? specimen_load(wanted, &added.loaded) : error_about(wanted->entry->path, SSK_NO_MEMORY);
    if (status != SSK_OK) {
        free_place(&added);
        return status;
    }
    *added.traits = wanted->facts.whole.traits;
    added.loaded.traits = added.traits;
    from->places[from->count++] = added;
    return SSK_OK;
}

ssk_status recent_fetch(recent_surfaces *from, const specimen *wanted, surface *loaded) {
    int place = 0;
    while (place < from->count && !hash_equal(from->places[place].key, wanted->key))
        place++;
    if (place == from->count) {
        TRY(add_place(from, wanted));
        place = from->count - 1;
    }
    struct recent_place found = from->places[place];
    memmove(from->places + 1, from->places, (size_t)place * sizeof *from->places);
    from->places[0] = found;
    *loaded = found.loaded;
    return SSK_OK;
}

void recent_clear(recent_surfaces *unused) {
    while (unused->count > 0)
        free_place(&unused->places[--unused->count]);
}
