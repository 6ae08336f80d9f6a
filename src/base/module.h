/* Optional parts that are loaded on first use, so that no other command pays for their libraries. A module
 * exports one table of functions, named `ssk_module`, and sees none of the library's hidden symbols. */
#ifndef BASE_MODULE_H
#define BASE_MODULE_H

#include "base/error.h"

/* `purpose` completes "... needs", as in "downloading". The module stays loaded. */
ssk_status module_load(const char *name, const char *purpose, const void **table);

#endif
