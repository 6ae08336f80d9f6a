libcore_la_SOURCES += \
	src/api/index.c src/index/codes.c src/index/codes.h src/index/database.c src/index/database.h \
	src/index/entries.c src/index/entries.h src/index/prune.c src/index/search.c src/index/search.h \
	src/index/update.c src/index/update.h src/index/visit.h src/rank/panels.c src/rank/panels.h src/rank/rerank.c \
	src/rank/rerank.h src/rank/shortlist.c src/rank/shortlist.h

noinst_PROGRAMS += bench/fill-index
bench_fill_index_LDADD = libcore.la
