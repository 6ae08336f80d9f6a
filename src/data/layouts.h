/* One function a layout. Each leaves set->recognised false, and adds nothing, unless the layout is its own.
 */
#ifndef DATA_LAYOUTS_H
#define DATA_LAYOUTS_H

#include "data/gathering.h"

ssk_status modelnet_hdf5_gather(gathering *set);
ssk_status modelnet_text_gather(gathering *set);
ssk_status shrec_gather(gathering *set);
ssk_status princeton_gather(gathering *set);
ssk_status mi3dor_gather(gathering *set);
/* Takes whatever is left, with classes and splits from the names of folders. */
ssk_status folders_gather(gathering *set);

#endif
