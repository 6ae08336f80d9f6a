# All that a worker needs to read a shape, besides src/base and src/shape/origin.h.
noinst_LTLIBRARIES += libread.la
libcore_la_LIBADD += libread.la
libread_la_LIBADD = $(JANSSON_LIBS) -lm
libread_la_SOURCES = \
	src/shape/shape.c src/shape/shape.h \
	src/shape/read/builder.c src/shape/read/builder.h src/shape/read/formats.h src/shape/read/hdf5_module.h \
	src/shape/read/input.c src/shape/read/input.h src/shape/read/npy.c src/shape/read/obj.c \
	src/shape/read/off.c src/shape/read/ply.c src/shape/read/polygon.c src/shape/read/polygon.h \
	src/shape/read/read.c src/shape/read/rows.c src/shape/read/rows.h src/shape/read/scalar.h \
	src/shape/read/stl.c src/shape/read/table.c

if HAVE_HDF5
module_LTLIBRARIES += hdf5.la
hdf5_la_SOURCES = src/shape/read/hdf5_module.c
hdf5_la_CPPFLAGS = $(AM_CPPFLAGS) $(HDF5_CFLAGS)
hdf5_la_CFLAGS = $(COMMON_CFLAGS)
hdf5_la_LDFLAGS = $(MODULE_FLAGS)
hdf5_la_LIBADD = $(HDF5_LIBS)
endif
