libread_la_SOURCES += \
	src/formats/scene/collada.c src/formats/scene/collada_mesh.c src/formats/scene/collada_mesh.h \
	src/formats/scene/collada_tree.c src/formats/scene/collada_tree.h src/formats/scene/foreign.c \
	src/formats/scene/gltf.c src/formats/scene/gltf_data.c src/formats/scene/gltf_data.h \
	src/formats/scene/gltf_mesh.c src/formats/scene/gltf_mesh.h src/formats/scene/names.c \
	src/formats/scene/names.h src/formats/scene/placement.h src/formats/scene/scene.c \
	src/formats/scene/scene.h src/formats/scene/scene_module.h src/formats/scene/stock.c \
	src/formats/scene/stock.h src/formats/scene/threemf.c src/formats/scene/threemf_slicer.c \
	src/formats/scene/threemf_slicer.h src/formats/scene/xml.c src/formats/scene/xml.h \
	src/formats/scene/xml_module.h src/formats/scene/traits.c src/formats/scene/readers.h

if HAVE_EXPAT
module_LTLIBRARIES += xml.la
xml_la_SOURCES = src/formats/scene/xml_module.c
xml_la_CPPFLAGS = $(AM_CPPFLAGS) $(EXPAT_CFLAGS)
xml_la_CFLAGS = $(COMMON_CFLAGS)
xml_la_LDFLAGS = $(MODULE_FLAGS)
xml_la_LIBADD = $(EXPAT_LIBS)
endif

if HAVE_ASSIMP
module_LTLIBRARIES += assimp.la
assimp_la_SOURCES = src/formats/scene/assimp_module.c
assimp_la_CPPFLAGS = $(AM_CPPFLAGS) $(ASSIMP_CFLAGS)
assimp_la_CFLAGS = $(COMMON_CFLAGS)
assimp_la_LDFLAGS = $(MODULE_FLAGS)
assimp_la_LIBADD = $(ASSIMP_LIBS)
endif

if HAVE_OPENCASCADE
module_LTLIBRARIES += cad.la
cad_la_SOURCES = src/formats/scene/cad_module.cpp
cad_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCASCADE_CFLAGS)
cad_la_CXXFLAGS = -std=c++17 $(filter-out %-prototypes,$(WARNINGS)) -fvisibility=hidden
cad_la_LDFLAGS = $(MODULE_FLAGS)
cad_la_LIBADD = $(OPENCASCADE_LIBS)
endif
