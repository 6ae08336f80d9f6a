libcore_la_SOURCES += \
	src/duplicates/contained.c src/duplicates/contained.h src/duplicates/grouping.c \
	src/duplicates/grouping.h src/duplicates/member.h src/duplicates/neighbours.c \
	src/duplicates/neighbours.h src/duplicates/recent.c src/duplicates/recent.h src/duplicates/records.c \
	src/duplicates/records.h src/duplicates/relation.c src/duplicates/relation.h \
	src/duplicates/inspector.c src/duplicates/inspector.h src/duplicates/placing.c src/duplicates/placing.h \
	src/duplicates/specimen.c src/duplicates/specimen.h
