/* The hub's environment variables, read as its Python library reads them. */
#ifndef IMPORT_ENVIRONMENT_H
#define IMPORT_ENVIRONMENT_H

#include "import/files.h"

enum { TOKEN_SIZE = 4096 };

typedef struct {
    path_text endpoint; /* with no slash at its end */
    path_text cache;
    char token[TOKEN_SIZE]; /* "" for none */
    bool offline;
    long describe_timeout, download_timeout; /* seconds */
} hub_environment;

ssk_status hub_environment_read(hub_environment *environment);

#endif
