/* The starters that releases have shipped, which indexes know by their checksums. */
#ifndef MODEL_STARTERS_H
#define MODEL_STARTERS_H

#include <stdbool.h>

/* Whether a path means the installed starter: NULL, or "starter" where no such file exists. */
bool names_starter(const char *path);

bool is_earlier_starter(const char *checksum);

/* The least score of a result that is really like its query. Scores mean something else in each model, so it
 * is -INFINITY for all but the starters. */
float least_alike_score(const char *checksum);

#endif
