libcore_la_SOURCES += \
	src/api/arrays.c src/api/bench.c src/api/compare.c \
	src/api/display.c src/api/display.h src/api/duplicates.c src/api/embed.c src/api/evaluate.c \
	src/api/generate.c src/api/import.c src/api/index.c src/api/library.c src/api/model.c src/api/pictures.c \
	src/api/preview.c src/api/quantize.c src/api/search.c src/api/shapes.c \
	src/api/descriptor.c src/api/inputs.h src/api/sample.c src/api/vector_query.c src/api/vector_query.h

# OpenMP's idle threads outlive a call, so dlclose must not take their code away.
libshapeseek_la_LDFLAGS += -Wl,--version-script=$(srcdir)/src/api/shapeseek.map -Wl,-z,nodelete
EXTRA_libshapeseek_la_DEPENDENCIES = src/api/shapeseek.map
EXTRA_DIST += src/api/shapeseek.map

examplesdir = $(docdir)/examples
dist_examples_DATA = examples/descriptor.py examples/search.c examples/search.py
dist_man_MANS += man/libshapeseek.3
