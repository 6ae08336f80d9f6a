/* Shapeseek: find 3D shapes that resemble one another, and train the models that do it.
 *
 * A function that can fail returns a status, and ssk_last_error() then names the cause. A pointer may be NULL
 * only where that is stated, and for `options`. The library never prints, exits or changes the locale.
 *
 * Many threads may describe and search with one handle at once, and get the results of a single thread. Any
 * other call needs its handle to itself. Separate handles are independent.
 *
 * A structure never changes its size: later fields take the place of its `reserved` words, which are zeros in
 * what the caller passes. Include this header, not its parts. See libshapeseek(3). */
#ifndef SHAPESEEK_H
#define SHAPESEEK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "shapeseek/base.h"
#include "shapeseek/compare.h"
#include "shapeseek/descriptors.h"
#include "shapeseek/duplicates.h"
#include "shapeseek/index.h"
#include "shapeseek/inputs.h"
#include "shapeseek/models.h"
#include "shapeseek/previews.h"
#include "shapeseek/scoring.h"
#include "shapeseek/shapes.h"
#include "shapeseek/training.h"

#ifdef __cplusplus
}
#endif

#endif
