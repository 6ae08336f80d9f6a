libread_la_SOURCES += \
	src/formats/builder.c src/formats/builder.h src/formats/closure.c src/formats/closure.h \
	src/formats/formats.h src/formats/input.c src/formats/input.h src/formats/origin.c src/formats/origin.h \
	src/formats/polygon.c src/formats/polygon.h src/formats/read.c src/formats/reduce.h \
	src/formats/reduce_cloud.c src/formats/reduce_mesh.c src/formats/scalar.h src/formats/sniff.c \
	src/formats/companions.c src/formats/companions.h src/formats/traits.c src/formats/traits.h \
	src/formats/package.c src/formats/package.h src/formats/stream.c src/formats/stream.h \
	src/formats/wrapping.c src/formats/wrapping.h

libcore_la_SOURCES += \
	src/formats/write.c src/formats/write.h

include src/formats/archive/local.mk
include src/formats/image/local.mk
include src/formats/plain/local.mk
include src/formats/scene/local.mk
