libcore_la_SOURCES += \
	src/api/arrays.c src/api/bench.c src/api/embed.c src/api/library.c src/api/model.c src/api/quantize.c \
	src/base/budget.c src/base/budget.h src/base/c_locale.h src/base/cgroup.c src/base/cgroup.h \
	src/base/error.c src/base/error.h src/base/file.c src/base/file.h src/base/installed.c \
	src/base/installed.h src/base/memory.c src/base/memory.h \
	src/base/module.c src/base/module.h src/base/options.c src/base/options.h src/base/random.h \
	src/base/settings.c src/base/settings.h

# OpenMP's idle threads outlive a call, so dlclose must not take their code away.
libshapeseek_la_LDFLAGS += -Wl,--version-script=$(srcdir)/src/api/shapeseek.map -Wl,-z,nodelete
EXTRA_libshapeseek_la_DEPENDENCIES = src/api/shapeseek.map
EXTRA_DIST += src/api/shapeseek.map

examplesdir = $(docdir)/examples
dist_examples_DATA = examples/search.c examples/search.py
dist_man_MANS += man/libshapeseek.3
