libcore_la_SOURCES += \
	src/import/archive.c src/import/archive.h src/import/cnn.c src/import/convert.c src/import/convert.h \
	src/import/environment.c src/import/environment.h src/import/family.c src/import/family.h \
	src/import/files.c src/import/files.h src/import/hub.c src/import/hub.h src/import/preparation.c \
	src/import/pretrained.c src/import/pretrained.h src/import/repository.c src/import/repository.h \
	src/import/transfer.h src/import/vit.c src/import/words_model.h src/import/words_model.c \
	src/import/siglip.c src/import/siglip.h

if HAVE_CURL
module_LTLIBRARIES += hub.la
hub_la_SOURCES = src/import/transfer.c
hub_la_CFLAGS = $(COMMON_CFLAGS) $(CURL_CFLAGS)
hub_la_LDFLAGS = $(MODULE_FLAGS)
hub_la_LIBADD = $(CURL_LIBS)
endif
