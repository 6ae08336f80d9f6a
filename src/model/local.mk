libcore_la_SOURCES += \
	src/model/config.c src/model/config.h src/model/keys.c src/model/keys.h src/model/model.c \
	src/model/model.h src/model/starters.c src/model/starters.h
