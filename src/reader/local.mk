# It links neither the engine nor OpenMP, so that it starts quickly.
module_PROGRAMS += shapeseek-worker
shapeseek_worker_SOURCES = \
	src/reader/channel.c src/reader/channel.h src/reader/confine.c \
	src/reader/confine.h src/reader/identity.c src/reader/identity.h src/reader/jobs.c src/reader/jobs.h \
	src/reader/main.c src/reader/members.c src/reader/members.h src/reader/span.c src/reader/span.h \
	src/reader/unpack.c src/reader/unpack.h src/reader/unpack_module.h src/reader/zip.c src/reader/zip.h \
	$(image_decoders)
shapeseek_worker_CFLAGS = $(COMMON_CFLAGS)
shapeseek_worker_LDADD = libread.la $(PNG_LIBS) $(IMAGE_LIBS) $(WEBP_LIBS) $(JANSSON_LIBS) -lm

if HAVE_ARCHIVE
module_LTLIBRARIES += zip.la
zip_la_SOURCES = src/reader/unpack_module.c
zip_la_CPPFLAGS = $(AM_CPPFLAGS) $(ARCHIVE_CFLAGS)
zip_la_CFLAGS = $(COMMON_CFLAGS)
zip_la_LDFLAGS = $(MODULE_FLAGS)
zip_la_LIBADD = $(ARCHIVE_LIBS)
endif
