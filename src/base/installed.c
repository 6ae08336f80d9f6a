#include "base/installed.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define WORKER "shapeseek-worker"

static char home[PATH_MAX]; /* the folder of the file that holds this code; empty if unknown */
static bool is_in_program;  /* as in the worker, and in the build tree's tests and tools */

/* On loading, since the library's path may be relative to a folder that the host then leaves. */
__attribute__((constructor)) static void find_home(void) {
    Dl_info ours, program;
    if (!dladdr(home, &ours) || !realpath(ours.dli_fname, home)) {
        *home = '\0';
        return;
    }
    *strrchr(home, '/') = '\0';
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    is_in_program = dladdr((void *)getauxval(AT_PHDR), &program) && program.dli_fbase == ours.dli_fbase;
}

static bool join(char path[PATH_MAX], const char *folder, const char *name) {
    return *folder && snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX && access(path, F_OK) == 0;
}

static bool is_in_build_tree(void) { return *home && strcmp(strrchr(home, '/'), "/.libs") == 0; }

/* The worker's folder: that of the modules once installed, and the top of the build tree before. */
static const char *helpers_folder(char folder[PATH_MAX]) {
    static const char *const above[] = {".", "..", "../.."};
    char worker[PATH_MAX];
    if (!is_in_program)
        return join(folder, home, is_in_build_tree() ? ".." : "shapeseek-" PACKAGE_VERSION) ? folder
                                                                                            : MODULEDIR;
    for (size_t i = 0; i < COUNT_OF(above); i++)
        if (join(folder, home, above[i]) && join(worker, folder, WORKER))
            return folder;
    return MODULEDIR;
}

void installed_worker(char path[PATH_MAX]) {
    char folder[PATH_MAX];
    join(path, helpers_folder(folder), WORKER);
}

char *installed_module(const char *name) {
    char buffer[PATH_MAX], built[PATH_MAX];
    const char *folder = helpers_folder(buffer);
    return text_format("%s/%s.so", join(built, folder, ".libs") ? built : folder, name);
}

/* The first place is where `make install` puts the files, the second where `make` does. */
char *installed_file(const char *name) {
    char folder[PATH_MAX], top[PATH_MAX];
    bool found = join(folder, home, DATA_FROM_LIBDIR) || join(folder, helpers_folder(top), "share/shapeseek");
    return text_format("%s/%s", found ? folder : PKGDATADIR, name);
}
