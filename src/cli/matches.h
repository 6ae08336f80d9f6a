/* Printing a search's results, as lines or as JSON. */
#ifndef CLI_MATCHES_H
#define CLI_MATCHES_H

#include "cli/output.h"

void print_matches(const command_line *line, const ssk_query *query, const ssk_results *results);

json_t *json_measures(const double *values, size_t count);

#endif
