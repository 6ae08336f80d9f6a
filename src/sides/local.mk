libcore_la_SOURCES += \
	src/sides/canvas.c src/sides/canvas.h src/sides/picture.c src/sides/picture.h src/sides/relief.c \
	src/sides/relief.h src/sides/sensor.c src/sides/sensor.h src/sides/sides.c src/sides/sides.h

dist_pkgdata_DATA += models/sides.ini models/sides.safetensors

noinst_PROGRAMS += bench/sides
bench_sides_LDADD = libcore.la
