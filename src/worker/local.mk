libcore_la_SOURCES += src/shape/origin.c src/shape/origin.h
