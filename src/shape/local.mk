libcore_la_SOURCES += \
	src/api/pictures.c src/api/shapes.c \
	src/shape/collection.c src/shape/collection.h src/shape/fetch.c src/shape/fetch.h \
	src/shape/groups.c src/shape/groups.h src/shape/origin.c src/shape/origin.h src/shape/patches.c \
	src/shape/patches.h src/shape/paths.c src/shape/paths.h src/shape/points.c src/shape/points.h \
	src/shape/render.c src/shape/render.h src/shape/sample.c src/shape/sample.h src/shape/vector3.h \
	src/shape/views.c src/shape/views.h src/shape/walk.c src/shape/walk.h src/shape/walk_folders.c \
	src/shape/write.c src/shape/write.h
