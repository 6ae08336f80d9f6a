/* Encoding files on the ranks of a cluster, each of which takes its share. */
#ifndef ENCODE_RANKS_H
#define ENCODE_RANKS_H

#include "encode/encode.h"

/* Fails unless this rank's files have the names and sizes of the first one's. */
ssk_status ranks_agree_on_files(const ssk_options *options, const char *const *paths, size_t count);
/* Fails unless this rank has the first one's model, options and files. */
ssk_status ranks_agree_on_request(const ssk_model *encoder, const encode_request *request,
                                  const ssk_options *reading);
/* Gives every rank the others' vectors and outcomes. */
ssk_status ranks_merge_results(const ssk_cluster *cluster, encoding *result);

#endif
