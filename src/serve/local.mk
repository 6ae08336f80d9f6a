libcore_la_SOURCES += src/api/preview.c
shapeseek_SOURCES += src/cli/serve.c src/serve/module.h
dist_man_MANS += man/shapeseek-serve.1
