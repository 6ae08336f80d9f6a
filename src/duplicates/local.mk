libcore_la_SOURCES += \
	src/duplicates/align.c src/duplicates/align.h src/duplicates/grouping.c src/duplicates/grouping.h \
	src/duplicates/nearest.c src/duplicates/nearest.h src/duplicates/neighbours.c \
	src/duplicates/neighbours.h src/duplicates/poses.c src/duplicates/poses.h src/duplicates/relation.c \
	src/duplicates/relation.h src/duplicates/shelf.c src/duplicates/shelf.h src/duplicates/signature.c \
	src/duplicates/signature.h src/duplicates/specimen.c src/duplicates/specimen.h src/duplicates/surface.c \
	src/duplicates/surface.h
