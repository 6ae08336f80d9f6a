/* One function a layout. */
#ifndef DATA_LAYOUTS_H
#define DATA_LAYOUTS_H

#include "data/gathering.h"

/* Takes classes and splits from the names of folders. */
ssk_status folders_gather(gathering *set);

#endif
