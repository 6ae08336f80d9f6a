/* An entry's original file. */
#ifndef SERVE_DOWNLOADS_H
#define SERVE_DOWNLOADS_H

#include "serve/request.h"

handler downloads_entry;

#endif
