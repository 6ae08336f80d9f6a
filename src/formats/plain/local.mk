libread_la_SOURCES += \
	src/formats/plain/e57.c src/formats/plain/e57_module.h \
	src/formats/plain/degrees.c src/formats/plain/degrees.h src/formats/plain/hdf5_module.h \
	src/formats/plain/las.c src/formats/plain/laz_module.h src/formats/plain/matrix.c \
	src/formats/plain/matrix.h src/formats/plain/npy.c src/formats/plain/npy.h src/formats/plain/obj.c \
	src/formats/plain/off.c src/formats/plain/pcd.c src/formats/plain/ply.c src/formats/plain/ptx.c \
	src/formats/plain/readers.h src/formats/plain/rows.c src/formats/plain/rows.h src/formats/plain/stl.c \
	src/formats/plain/table.c src/formats/plain/traits.c src/geometry/simplify.c src/geometry/simplify.h
libread_la_CPPFLAGS += $(LZF_CFLAGS)
libread_la_LIBADD += $(LZF_LIBS)

if HAVE_HDF5
module_LTLIBRARIES += hdf5.la
hdf5_la_SOURCES = src/formats/plain/hdf5_module.c
hdf5_la_CPPFLAGS = $(AM_CPPFLAGS) $(HDF5_CFLAGS)
hdf5_la_CFLAGS = $(COMMON_CFLAGS)
hdf5_la_LDFLAGS = $(MODULE_FLAGS)
hdf5_la_LIBADD = $(HDF5_LIBS)
endif

if HAVE_LASZIP
module_LTLIBRARIES += laz.la
laz_la_SOURCES = src/formats/plain/laz_module.c
laz_la_CPPFLAGS = $(AM_CPPFLAGS) $(LASZIP_CFLAGS)
laz_la_CFLAGS = $(COMMON_CFLAGS)
laz_la_LDFLAGS = $(MODULE_FLAGS)
laz_la_LIBADD = $(LASZIP_LIBS)
endif

if HAVE_E57
module_LTLIBRARIES += e57.la
e57_la_SOURCES = src/formats/plain/e57_module.cpp
e57_la_CPPFLAGS = $(AM_CPPFLAGS) $(E57_CFLAGS)
e57_la_CXXFLAGS = -std=c++17 $(filter-out %-prototypes,$(WARNINGS)) -fvisibility=hidden
e57_la_LDFLAGS = $(MODULE_FLAGS)
e57_la_LIBADD = $(E57_LIBS)
endif
