/* An entry or a kept upload, compared with an entry. */
#ifndef SERVE_COMPARISONS_H
#define SERVE_COMPARISONS_H

#include "serve/request.h"

handler comparisons_figures, comparisons_overlay;

json_t *pose_as_json(const double pose[4][4]);

#endif
