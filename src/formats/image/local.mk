libread_la_SOURCES += \
	src/formats/image/decode.h src/formats/image/decoding.c src/formats/image/formats.c \
	src/formats/image/formats.h src/formats/image/image.h

libcore_la_SOURCES += \
	src/formats/image/encode.c src/formats/image/encode.h

# Only the reader program decodes.
image_decoders = \
	src/formats/image/decode.c src/formats/image/decode_jpeg.c src/formats/image/decode_png.c \
	src/formats/image/decode_webp.c src/formats/image/decode_heif.c src/formats/image/heif_module.h

if HAVE_HEIF
module_LTLIBRARIES += heif.la
heif_la_SOURCES = src/formats/image/heif_module.c
heif_la_CPPFLAGS = $(AM_CPPFLAGS) $(HEIF_CFLAGS)
heif_la_CFLAGS = $(COMMON_CFLAGS)
heif_la_LDFLAGS = $(MODULE_FLAGS)
heif_la_LIBADD = $(HEIF_LIBS)
endif
