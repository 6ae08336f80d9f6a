libcore_la_SOURCES += \
	src/worker/process.c src/worker/process.h src/worker/protocol.h src/worker/worker.c src/worker/worker.h

# It links neither the engine nor OpenMP, so that it starts quickly.
module_PROGRAMS += shapeseek-worker
shapeseek_worker_SOURCES = \
	src/worker/program/buffers.c src/worker/program/buffers.h src/worker/program/channel.c \
	src/worker/program/channel.h src/worker/program/confine.c src/worker/program/confine.h \
	src/worker/program/identity.c src/worker/program/identity.h src/worker/program/jobs.c \
	src/worker/program/jobs.h src/worker/program/main.c src/worker/program/members.c \
	src/worker/program/members.h src/worker/program/span.c src/worker/program/span.h \
	src/worker/program/unpack.c src/worker/program/unpack.h src/worker/program/unpack_module.h \
	src/worker/program/zip.c src/worker/program/zip.h \
	src/base/cgroup.c src/base/error.c src/base/file.c src/base/installed.c src/base/memory.c \
	src/base/module.c src/shape/origin.c src/shape/paths.c $(image_decoders)
shapeseek_worker_CFLAGS = $(COMMON_CFLAGS)
shapeseek_worker_LDADD = libread.la $(PNG_LIBS) $(IMAGE_LIBS) $(WEBP_LIBS) $(JANSSON_LIBS) -lm

if HAVE_ARCHIVE
module_LTLIBRARIES += zip.la
zip_la_SOURCES = src/worker/program/unpack_module.c
zip_la_CPPFLAGS = $(AM_CPPFLAGS) $(ARCHIVE_CFLAGS)
zip_la_CFLAGS = $(COMMON_CFLAGS)
zip_la_LDFLAGS = $(MODULE_FLAGS)
zip_la_LIBADD = $(ARCHIVE_LIBS)
endif
