libcore_la_SOURCES += src/looks/looks.h
