libcore_la_SOURCES += \
	src/api/evaluate.c src/eval/retrieval.c src/eval/retrieval.h
