libcore_la_SOURCES += src/scan/surfels.c src/scan/surfels.h
