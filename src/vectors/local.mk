libcore_la_SOURCES += \
	src/vectors/panels.c src/vectors/panels.h src/vectors/rerank.c src/vectors/rerank.h \
	src/vectors/shortlist.c src/vectors/shortlist.h
