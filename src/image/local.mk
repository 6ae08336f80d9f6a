libcore_la_SOURCES += \
	src/image/encode.c src/image/encode.h src/image/image.h src/image/photo.h
