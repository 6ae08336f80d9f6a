#include "base/module.h"

#include "base/installed.h"

#include <dlfcn.h>
#include <stdlib.h>

ssk_status module_load(const char *name, const char *purpose, const void **table) {
    char *path = installed_module(name);
    if (!path)
        return SSK_NO_MEMORY;
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    *table = module ? dlsym(module, "ssk_module") : NULL;
    return *table
               ? SSK_OK
               : FAIL(SSK_UNSUPPORTED, "%s needs Shapeseek's %s module, which this installation lacks (%s)",
                      purpose, name, dlerror());
}
