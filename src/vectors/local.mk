libcore_la_SOURCES += \
	src/vectors/blocks.c src/vectors/blocks.h src/vectors/codes.c src/vectors/codes.h src/vectors/nearest.c \
	src/vectors/nearest.h src/vectors/owners.c src/vectors/owners.h src/vectors/panels.c src/vectors/panels.h \
	src/vectors/rerank.c src/vectors/rerank.h src/vectors/shortlist.c src/vectors/shortlist.h \
	src/vectors/store.c src/vectors/store.h
