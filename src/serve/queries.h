/* Searches: with an entry, with an upload, or with an upload that has been kept. */
#ifndef SERVE_QUERIES_H
#define SERVE_QUERIES_H

#include "serve/request.h"

handler queries_by_text, queries_by_entry, queries_by_file, queries_keep_file, queries_by_kept_file;

#endif
