libread_la_SOURCES += \
	src/formats/image/decode.h src/formats/image/decoding.c src/formats/image/formats.c \
	src/formats/image/formats.h src/formats/image/image.h

libcore_la_SOURCES += \
	src/formats/image/encode.c src/formats/image/encode.h

# Only the reader program decodes.
image_decoders = \
	src/formats/image/decode.c src/formats/image/decode_jpeg.c src/formats/image/decode_png.c \
	src/formats/image/decode_webp.c
