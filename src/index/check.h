/* Verifying all that an index stores. */
#ifndef INDEX_CHECK_H
#define INDEX_CHECK_H

#include "index/spaces.h"

/* It needs a transaction, and the spaces loaded with their widths. */
ssk_status index_check(index_file *file, const ssk_options *options);

#endif
