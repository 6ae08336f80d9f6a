libcore_la_SOURCES += \
	src/encode/arrays.c src/encode/arrays.h src/encode/describer.c src/encode/describer.h \
	src/encode/encode.c src/encode/encode.h src/encode/encoder.c src/encode/encoder.h src/encode/input.c \
	src/encode/input.h src/encode/lanes.c src/encode/lanes.h src/encode/ranks.c src/encode/ranks.h src/encode/space.c src/encode/space.h
