libcore_la_SOURCES += src/siglip/siglip.h
