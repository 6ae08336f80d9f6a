libcore_la_SOURCES += \
	src/generate/basic.c src/generate/basic.h src/generate/components.c src/generate/components.h \
	src/generate/families.h src/generate/folder.c src/generate/folder.h \
	src/generate/generate.c src/generate/generate.h src/generate/outline.c \
	src/generate/outline.h src/generate/parts.c src/generate/parts.h src/generate/pen.c src/generate/pen.h \
	src/generate/random.c src/generate/random_assembly.c src/generate/random_machine.c \
	src/generate/random_machined.c src/generate/solids.c src/generate/solids.h \
	src/generate/themes/animals.c src/generate/themes/buildings.c \
	src/generate/themes/devices.c src/generate/themes/furniture.c src/generate/themes/household.c \
	src/generate/themes/machine_parts.c src/generate/themes/people.c src/generate/themes/plants.c \
	src/generate/themes/tools.c src/generate/themes/toys.c src/generate/themes/vehicles.c
