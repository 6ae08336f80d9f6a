libcore_la_SOURCES += \
	src/api/import.c src/import/archive.c src/import/archive.h src/import/cnn.c src/import/convert.c \
	src/import/convert.h src/import/family.c src/import/family.h src/import/preparation.c \
	src/import/pretrained.c src/import/pretrained.h src/import/vit.c
shapeseek_SOURCES += src/cli/import.c
dist_man_MANS += man/shapeseek-import.1
