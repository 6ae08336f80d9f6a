libread_la_SOURCES += \
	src/geometry/shape.c src/geometry/shape.h src/geometry/vector3.h

libcore_la_SOURCES += \
	src/geometry/axes.c src/geometry/axes.h src/geometry/diameter.c src/geometry/diameter.h \
	src/geometry/pose.c src/geometry/pose.h
