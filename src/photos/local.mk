libcore_la_SOURCES += src/photos/adapt.h src/photos/photos.h
