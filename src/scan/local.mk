libcore_la_SOURCES += \
	src/scan/align.c src/scan/align.h src/scan/aligner.h src/scan/depth.c src/scan/depth.h \
	src/scan/discs.c src/scan/discs.h src/scan/halo.c src/scan/halo.h src/scan/judge.c src/scan/median.h \
	src/scan/packing.c src/scan/packing.h src/scan/planes.c src/scan/planes.h src/scan/rank.c src/scan/rank.h \
	src/scan/scene.c src/scan/scene.h src/scan/settle.c src/scan/sight.c src/scan/starts.c src/scan/starts.h \
	src/scan/surfels.c src/scan/surfels.h src/scan/target.c src/scan/target.h
