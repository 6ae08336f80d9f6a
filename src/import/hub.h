/* Fetching a pretrained network from the Hugging Face hub. */
#ifndef IMPORT_HUB_H
#define IMPORT_HUB_H

#include "import/files.h"

/* OWNER/NAME or OWNER/NAME@REVISION, where NAME does not end as a weights file's does. */
bool is_hub_name(const char *source);

/* Gives the cache's folder of the network's files. The cache serves alone when the hub is out of reach. */
ssk_status hub_fetch(const char *source, const ssk_options *options, path_text *folder);

#endif
