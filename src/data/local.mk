libcore_la_SOURCES += \
	src/data/dataset.c src/data/dataset.h src/data/folders.c src/data/gathering.c src/data/gathering.h \
	src/data/layouts.h
