libcore_la_SOURCES += \
	src/worker/process.c src/worker/process.h src/worker/protocol.h src/worker/scratch.c src/worker/scratch.h \
	src/worker/worker.c src/worker/worker.h
