libcore_la_SOURCES += \
	src/sample/fingerprint.c src/sample/fingerprint.h src/sample/patches.c src/sample/patches.h \
	src/sample/photo.c src/sample/photo.h src/sample/points.c src/sample/points.h src/sample/render.c \
	src/sample/render.h src/sample/resample.c src/sample/resample.h src/sample/sample.c src/sample/sample.h \
	src/sample/views.c src/sample/views.h
