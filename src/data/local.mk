libcore_la_SOURCES += \
	src/data/dataset.c src/data/dataset.h src/data/folders.c src/data/gathering.c src/data/gathering.h \
	src/data/layouts.h src/data/list.c src/data/list.h src/data/mi3dor.c src/data/modelnet_hdf5.c \
	src/data/modelnet_text.c src/data/princeton.c src/data/shrec.c
