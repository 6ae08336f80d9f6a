#include "model/starters.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* The installed one is last. */
static const struct {
    const char *checksum;
    float least_alike;
} STARTERS[] = {{"95c308c72d9684cf47c5bab066a20dd1", 0.75F}, {"afd2e1fba693b7b1059c606de5c9ec4d", 0.82F}};

bool names_starter(const char *path) {
    struct stat facts;
    return !path || (strcmp(path, "starter") == 0 && (stat(path, &facts) != 0 || S_ISDIR(facts.st_mode)));
}

static size_t place_of(const char *checksum) {
    size_t place = 0;
    while (place < COUNT_OF(STARTERS) && strcmp(STARTERS[place].checksum, checksum) != 0)
        place++;
    return place;
}

bool is_earlier_starter(const char *checksum) { return place_of(checksum) + 1 < COUNT_OF(STARTERS); }

float least_alike_score(const char *checksum) {
    size_t place = place_of(checksum);
    return place < COUNT_OF(STARTERS) ? STARTERS[place].least_alike : -INFINITY;
}
