# It links neither the engine nor OpenMP, so that it starts quickly.
module_PROGRAMS += shapeseek-worker
shapeseek_worker_SOURCES = \
	src/reader/archive.c src/reader/archive.h src/reader/channel.c src/reader/channel.h src/reader/confine.c \
	src/reader/confine.h src/reader/identity.c src/reader/identity.h src/reader/jobs.c src/reader/jobs.h \
	src/reader/listing.c src/reader/listing.h src/reader/main.c src/reader/members.c src/reader/members.h \
	src/reader/sequential.c src/reader/sequential.h \
	$(image_decoders)
shapeseek_worker_CFLAGS = $(COMMON_CFLAGS)
shapeseek_worker_LDADD = libread.la $(PNG_LIBS) $(IMAGE_LIBS) $(WEBP_LIBS) $(JANSSON_LIBS) -lm
