libcore_la_SOURCES += \
	src/image/decode.h src/image/decoding.c src/image/encode.c src/image/encode.h src/image/formats.c \
	src/image/formats.h src/image/image.c src/image/image.h src/image/photo.c src/image/photo.h \
	src/image/resample.c src/image/resample.h

# Only the worker decodes.
image_decoders = \
	src/image/decode.c src/image/decode_jpeg.c src/image/decode_png.c src/image/decode_webp.c \
	src/image/decoding.c src/image/formats.c
