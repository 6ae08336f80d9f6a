libcore_la_SOURCES += src/eval/retrieval.c src/eval/retrieval.h
