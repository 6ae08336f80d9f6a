libcore_la_SOURCES += \
	src/items/backdrop.h src/items/boxes.c src/items/boxes.h src/items/bulk.c src/items/bulk.h \
	src/items/clumps.c src/items/clumps.h src/items/contact.c src/items/contact.h src/items/floors.c \
	src/items/floors.h src/items/ground.c src/items/items.c src/items/items.h src/items/parts.c \
	src/items/parts.h src/items/pieces.c src/items/pieces.h src/items/sets.h src/items/subset.c \
	src/items/subset.h src/items/supports.c src/items/things.c src/items/things.h src/items/twins.c \
	src/items/twins.h
