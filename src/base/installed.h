/* Where an installation's parts lie. They are found relative to this code, so the whole can be moved. */
#ifndef BASE_INSTALLED_H
#define BASE_INSTALLED_H

#include <limits.h>

/* A data file and a module. NULL when out of memory. */
char *installed_file(const char *name);
char *installed_module(const char *name);

void installed_worker(char path[PATH_MAX]);

#endif
