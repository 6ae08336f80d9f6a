shapeseek_SOURCES += \
	src/cli/bench.c src/cli/checks.c src/cli/command.h src/cli/embed.c src/cli/eval.c src/cli/generate.c \
	src/cli/index.c src/cli/info.c src/cli/main.c src/cli/options.c src/cli/output.c src/cli/output.h \
	src/cli/page.c src/cli/page.h src/cli/progress.c src/cli/progress.h src/cli/quantize.c src/cli/render.c \
	src/cli/search.c src/cli/text.c src/cli/text.h src/cli/train.c

dist_pkgdata_DATA += data/results.html
