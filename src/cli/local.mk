shapeseek_SOURCES += \
	src/cli/bench.c src/cli/chart.c src/cli/chart.h src/cli/checks.c src/cli/command.h src/cli/compare.c \
	src/cli/duplicates.c \
	src/cli/embed.c src/cli/eval.c src/cli/generate.c src/cli/import.c src/cli/index.c src/cli/info.c \
	src/cli/main.c src/cli/matches.c src/cli/matches.h src/cli/options.c src/cli/output.c src/cli/output.h src/cli/overlay.c \
	src/cli/page.c src/cli/page.h \
	src/cli/progress.c src/cli/progress.h src/cli/quantize.c src/cli/render.c src/cli/report.c \
	src/cli/report.h src/cli/search.c src/cli/serve.c src/cli/text.c src/cli/text.h src/cli/train.c

dist_pkgdata_DATA += data/comparison.html data/results.html

dist_man_MANS += \
	man/shapeseek-bench.1 man/shapeseek-compare.1 \
	man/shapeseek-duplicates.1 man/shapeseek-embed.1 man/shapeseek-eval.1 \
	man/shapeseek-generate.1 man/shapeseek-import.1 man/shapeseek-index.1 man/shapeseek-info.1 \
	man/shapeseek-quantize.1 man/shapeseek-render.1 man/shapeseek-search.1 man/shapeseek-serve.1 \
	man/shapeseek-train.1 man/shapeseek.1
