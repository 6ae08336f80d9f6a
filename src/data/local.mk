libcore_la_SOURCES += \
	src/data/dataset.c src/data/dataset.h
