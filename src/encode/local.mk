libcore_la_SOURCES += \
	src/encode/describe.c src/encode/describe.h src/encode/describer.c src/encode/describer.h \
	src/encode/source.c src/encode/source.h
