libcore_la_SOURCES += \
	src/source/collection.c src/source/collection.h src/source/fetch.c src/source/fetch.h \
	src/source/groups.c src/source/groups.h src/source/image.c src/source/kept.c src/source/kept.h \
	src/source/walk.c src/source/walk.h \
	src/source/hash.c src/source/stamp.c src/source/stamp.h src/source/walk_archives.c src/source/walk_folders.c
