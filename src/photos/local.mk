libcore_la_SOURCES += \
	src/photos/adapt.c src/photos/adapt.h src/photos/aspects.c src/photos/describer.c src/photos/describer.h src/photos/lesson.c \
	src/photos/lesson.h src/photos/photos.h src/photos/scene.c src/photos/scene.h src/photos/subject.c \
	src/photos/subject.h src/photos/blobs.c src/photos/blobs.h \
	src/photos/crop.c src/photos/crop.h src/photos/query.c

dist_pkgdata_DATA += models/CREDITS models/studio.ini models/studio.safetensors

noinst_PROGRAMS += bench/photo-vectors
bench_photo_vectors_LDADD = libcore.la
