# What the reader program needs too.
libread_la_SOURCES += \
	src/base/cgroup.c src/base/cgroup.h src/base/error.c src/base/error.h src/base/file.c src/base/file.h \
	src/base/installed.c src/base/installed.h src/base/memory.c src/base/memory.h src/base/module.c \
	src/base/module.h src/base/paths.c src/base/paths.h

libcore_la_SOURCES += \
	src/base/budget.c src/base/budget.h src/base/c_locale.h src/base/half.h src/base/options.c \
	src/base/options.h src/base/output.c src/base/output.h src/base/random.h \
	src/base/settings.c src/base/settings.h
