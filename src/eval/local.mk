libcore_la_SOURCES += \
	src/api/evaluate.c src/eval/exam.c src/eval/exam.h src/eval/measures.c src/eval/measures.h \
	src/eval/protocol.c src/eval/protocol.h src/eval/ranking.c src/eval/ranking.h src/eval/report.c \
	src/eval/report.h src/eval/retrieval.c src/eval/retrieval.h
