libread_la_SOURCES += \
	src/formats/archive/decompress.c src/formats/archive/decompress.h src/formats/archive/directory.c \
	src/formats/archive/directory.h src/formats/archive/expansion.h src/formats/archive/inflate64.c \
	src/formats/archive/span.c src/formats/archive/span.h src/formats/archive/unpack_module.h \
	src/formats/archive/zip.c src/formats/archive/zip.h src/formats/archive/zip_member.c
libread_la_CPPFLAGS += $(ZLIB_CFLAGS)
libread_la_LIBADD += $(ZLIB_LIBS)

if HAVE_ARCHIVE
module_LTLIBRARIES += zip.la
zip_la_SOURCES = src/formats/archive/unpack_module.c
zip_la_CPPFLAGS = $(AM_CPPFLAGS) $(ARCHIVE_CFLAGS)
zip_la_CFLAGS = $(COMMON_CFLAGS)
zip_la_LDFLAGS = $(MODULE_FLAGS)
zip_la_LIBADD = $(ARCHIVE_LIBS)
endif

if HAVE_UNARR
module_LTLIBRARIES += rar.la
rar_la_SOURCES = src/formats/archive/rar4_module.c
rar_la_CPPFLAGS = $(AM_CPPFLAGS) $(UNARR_CFLAGS)
rar_la_CFLAGS = $(COMMON_CFLAGS)
rar_la_LDFLAGS = $(MODULE_FLAGS)
rar_la_LIBADD = $(UNARR_LIBS)
endif
