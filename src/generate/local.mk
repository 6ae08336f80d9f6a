libcore_la_SOURCES += \
	src/api/generate.c src/generate/generate.c src/generate/generate.h src/generate/parts.c \
	src/generate/parts.h
