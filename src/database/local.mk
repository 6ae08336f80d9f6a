libcore_la_SOURCES += \
	src/database/database.c src/database/database.h src/database/pages.c src/database/pages.h
