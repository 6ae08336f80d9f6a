# All that a worker needs to read a shape, besides src/base and src/shape/origin.h.
noinst_LTLIBRARIES += libread.la
libcore_la_LIBADD += libread.la
libread_la_CPPFLAGS = $(AM_CPPFLAGS) $(LZF_CFLAGS)
libread_la_LIBADD = $(JANSSON_LIBS) $(LZF_LIBS) -lm
libread_la_SOURCES = \
	src/shape/shape.c src/shape/shape.h src/shape/read/builder.c src/shape/read/builder.h \
	src/shape/read/closure.c src/shape/read/closure.h src/shape/read/collada.c src/shape/read/collada_mesh.c \
	src/shape/read/collada_mesh.h src/shape/read/collada_tree.c src/shape/read/collada_tree.h \
	src/shape/read/foreign.c src/shape/read/formats.h src/shape/read/gltf.c src/shape/read/gltf_data.c \
	src/shape/read/gltf_data.h src/shape/read/gltf_mesh.c src/shape/read/gltf_mesh.h \
	src/shape/read/hdf5_module.h src/shape/read/input.c src/shape/read/input.h src/shape/read/names.c \
	src/shape/read/names.h src/shape/read/npy.c src/shape/read/obj.c src/shape/read/off.c \
	src/shape/read/pcd.c src/shape/read/placement.h src/shape/read/ply.c src/shape/read/polygon.c \
	src/shape/read/polygon.h src/shape/read/read.c src/shape/read/reduce.h src/shape/read/reduce_cloud.c \
	src/shape/read/reduce_mesh.c src/shape/read/rows.c src/shape/read/rows.h src/shape/read/scalar.h \
	src/shape/read/scene.c src/shape/read/scene.h src/shape/read/scene_module.h src/shape/read/sniff.c \
	src/shape/read/stl.c src/shape/read/stock.c src/shape/read/stock.h src/shape/read/table.c \
	src/shape/read/threemf.c src/shape/read/threemf_slicer.c src/shape/read/threemf_slicer.h \
	src/shape/read/xml.c src/shape/read/xml.h src/shape/read/xml_module.h

if HAVE_HDF5
module_LTLIBRARIES += hdf5.la
hdf5_la_SOURCES = src/shape/read/hdf5_module.c
hdf5_la_CPPFLAGS = $(AM_CPPFLAGS) $(HDF5_CFLAGS)
hdf5_la_CFLAGS = $(COMMON_CFLAGS)
hdf5_la_LDFLAGS = $(MODULE_FLAGS)
hdf5_la_LIBADD = $(HDF5_LIBS)
endif

if HAVE_EXPAT
module_LTLIBRARIES += xml.la
xml_la_SOURCES = src/shape/read/xml_module.c
xml_la_CPPFLAGS = $(AM_CPPFLAGS) $(EXPAT_CFLAGS)
xml_la_CFLAGS = $(COMMON_CFLAGS)
xml_la_LDFLAGS = $(MODULE_FLAGS)
xml_la_LIBADD = $(EXPAT_LIBS)
endif

if HAVE_ASSIMP
module_LTLIBRARIES += assimp.la
assimp_la_SOURCES = src/shape/read/assimp_module.c
assimp_la_CPPFLAGS = $(AM_CPPFLAGS) $(ASSIMP_CFLAGS)
assimp_la_CFLAGS = $(COMMON_CFLAGS)
assimp_la_LDFLAGS = $(MODULE_FLAGS)
assimp_la_LIBADD = $(ASSIMP_LIBS)
endif

if HAVE_OPENCASCADE
module_LTLIBRARIES += cad.la
cad_la_SOURCES = src/cad/cad_module.cpp
cad_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCASCADE_CFLAGS)
cad_la_CXXFLAGS = -std=c++17 $(filter-out %-prototypes,$(WARNINGS)) -fvisibility=hidden
cad_la_LDFLAGS = $(MODULE_FLAGS)
cad_la_LIBADD = $(OPENCASCADE_LIBS)
endif
