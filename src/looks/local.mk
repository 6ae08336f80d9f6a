libcore_la_SOURCES += src/looks/looks.c src/looks/looks.h
