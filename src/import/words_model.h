/* The model that --with words puts into an index. */
#ifndef IMPORT_WORDS_MODEL_H
#define IMPORT_WORDS_MODEL_H

#include "import/files.h"
#include "siglip/siglip.h"

#define WORDS_MODEL_NAME "google/siglip-base-patch16-224"

/* The whole file, verified, for siglip_source_of(). free() releases it. It is the model, or the folder to
 * import, that SHAPESEEK_WORDS_MODEL names; or else the one in the user's cache, which is downloaded and
 * imported on first use, with reports to options->progress. `options` are resolved. */
ssk_status words_model_obtain(const ssk_options *options, ssk_buffer *file);

/* The model's path in the user's cache, whose folder this creates. */
ssk_status words_model_place(path_text *path);

#endif
