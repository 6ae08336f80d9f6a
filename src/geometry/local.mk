libread_la_SOURCES += \
	src/geometry/shape.c src/geometry/shape.h src/geometry/vector3.h

libcore_la_SOURCES += \
	src/geometry/align.c src/geometry/align.h src/geometry/axes.c src/geometry/axes.h \
	src/geometry/compare.c src/geometry/compare.h src/geometry/content.h src/geometry/deviation.c src/geometry/deviation.h \
	src/geometry/diameter.c src/geometry/diameter.h src/geometry/fitting.c src/geometry/fitting.h \
	src/geometry/heat_map.c src/geometry/heat_map.h src/geometry/moments.c src/geometry/moments.h \
	src/geometry/nearest.c src/geometry/nearest.h src/geometry/number_table.h src/geometry/overlay.c \
	src/geometry/overlay.h src/geometry/pose.c src/geometry/pose.h src/geometry/proposals.c \
	src/geometry/proposals.h src/geometry/sags.c src/geometry/sags.h src/geometry/signature.c \
	src/geometry/signature.h src/geometry/surface.c src/geometry/surface.h
