libcore_la_SOURCES += \
	src/index/catalogue.c src/index/catalogue.h src/index/codes.c src/index/codes.h src/index/database.c \
	src/index/database.h src/index/entries.c src/index/entries.h src/index/handle.c src/index/handle.h \
	src/index/places.c src/index/places.h src/index/prune.c src/index/search.c src/index/search.h \
	src/index/skips.c src/index/skips.h src/index/survey.c src/index/update.c src/index/update.h \
	src/index/visit.h src/index/writer.c src/index/writer.h

noinst_PROGRAMS += bench/fill-index
bench_fill_index_LDADD = libcore.la
