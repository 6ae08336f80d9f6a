libcore_la_SOURCES += \
	src/eval/curves.c src/eval/curves.h src/eval/details.c src/eval/details.h src/eval/test_set.c \
	src/eval/test_set.h src/eval/listing.c src/eval/listing.h src/eval/lists.c src/eval/lists.h \
	src/eval/measures.c src/eval/measures.h src/eval/protocol.c src/eval/protocol.h src/eval/ranking.c \
	src/eval/ranking.h src/eval/report.c src/eval/report.h src/eval/retrieval.c src/eval/retrieval.h \
	src/eval/given.c src/eval/given.h src/eval/row_names.c src/eval/row_names.h src/eval/tsne.c src/eval/tsne.h
