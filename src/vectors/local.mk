libcore_la_SOURCES += \
	src/vectors/arrange.c src/vectors/arrange.h src/vectors/blocks.c src/vectors/blocks.h src/vectors/cache.c \
	src/vectors/cache.h src/vectors/cells.c src/vectors/cells.h src/vectors/cover.c src/vectors/cover.h \
	src/vectors/reader.c src/vectors/reader.h src/vectors/sketches.c src/vectors/sketches.h \
	src/vectors/spans.c src/vectors/spans.h src/vectors/codes.c src/vectors/codes.h src/vectors/nearest.c \
	src/vectors/nearest.h src/vectors/owners.c src/vectors/owners.h src/vectors/panels.c src/vectors/panels.h \
	src/vectors/rerank.c src/vectors/rerank.h src/vectors/shortlist.c src/vectors/shortlist.h \
	src/vectors/store.c src/vectors/store.h
