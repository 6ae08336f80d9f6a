#include "duplicates/recent.h"

#include <string.h>

static void make_room(recent_surfaces *from, const specimen *wanted) {
    size_t bytes = surface_bytes(&wanted->facts.whole.traits);
    for (int i = 0; i < from->count; i++)
        bytes += surface_bytes(&from->places[i].owner->facts.whole.traits);
    while (from->count == RECENT_PLACES || (from->count > 1 && bytes > from->room)) {
        struct recent_place *oldest = from->places + --from->count;
        bytes -= surface_bytes(&oldest->owner->facts.whole.traits);
        surface_free(&oldest->loaded);
    }
}

ssk_status recent_fetch(recent_surfaces *from, const specimen *wanted, surface *loaded) {
    int place = 0;
    while (place < from->count && from->places[place].owner != wanted)
        place++;
    if (place < from->count) {
        *loaded = from->places[place].loaded;
    } else {
        make_room(from, wanted);
        ssk_status status = specimen_load(wanted, from->store, loaded);
        if (status != SSK_OK) {
            surface_free(loaded);
            return status;
        }
        place = from->count++;
    }
    memmove(from->places + 1, from->places, (size_t)place * sizeof *from->places);
    from->places[0] = (struct recent_place){.owner = wanted, .loaded = *loaded};
    return SSK_OK;
}

void recent_clear(recent_surfaces *unused) {
    while (unused->count > 0)
        surface_free(&unused->places[--unused->count].loaded);
}
