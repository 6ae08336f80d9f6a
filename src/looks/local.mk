libcore_la_SOURCES += \
	src/looks/constants.c src/looks/constants.h src/looks/cues.c src/looks/cues.h src/looks/frames.c \
	src/looks/frames.h src/looks/looks.c src/looks/looks.h src/looks/meaning.c src/looks/meaning.h \
	src/looks/portraits.c src/looks/portraits.h src/looks/stance.c src/looks/stance.h \
	src/looks/studio.c src/looks/studio.h

dist_pkgdata_DATA += models/meaning.safetensors models/stances.safetensors

noinst_PROGRAMS += bench/looks
bench_looks_LDADD = libcore.la
