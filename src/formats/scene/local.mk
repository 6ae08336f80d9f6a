libread_la_SOURCES += \
	src/formats/scene/amf.c src/formats/scene/collada.c src/formats/scene/collada_mesh.c \
	src/formats/scene/collada_mesh.h src/formats/scene/collada_tree.c src/formats/scene/collada_tree.h \
	src/formats/scene/cut.c src/formats/scene/cut.h src/formats/scene/fbx_text.c \
	src/formats/scene/fbx_text.h src/formats/scene/foreign.c src/formats/scene/gltf.c \
	src/formats/scene/gltf_codecs.h src/formats/scene/gltf_data.c src/formats/scene/gltf_data.h \
	src/formats/scene/gltf_mesh.c src/formats/scene/gltf_mesh.h src/formats/scene/gltf_packed.c \
	src/formats/scene/gltf_packed.h src/formats/scene/load.c src/formats/scene/load.h \
	src/formats/scene/mend.c src/formats/scene/mend.h src/formats/scene/mesh_store.c \
	src/formats/scene/mesh_store.h src/formats/scene/names.c src/formats/scene/names.h \
	src/formats/scene/placement.h src/formats/scene/readers.h src/formats/scene/ready.c \
	src/formats/scene/ready.h src/formats/scene/scene.c \
	src/formats/scene/scene.h src/formats/scene/scene_module.h src/formats/scene/step_mesh.c \
	src/formats/scene/step_mesh.h src/formats/scene/threemf.c src/formats/scene/threemf_slicer.c \
	src/formats/scene/threemf_slicer.h src/formats/scene/traits.c src/formats/scene/vrml.c \
	src/formats/scene/vrml_tree.c src/formats/scene/vrml_tree.h src/formats/scene/xml.c \
	src/formats/scene/xml.h src/formats/scene/xml_module.h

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
assimp_la_SOURCES = \
	src/formats/scene/assimp_module.c src/formats/scene/fbx_bytes.c src/formats/scene/fbx_bytes.h \
	src/formats/scene/fbx_nodes.c src/formats/scene/fbx_nodes.h
assimp_la_CPPFLAGS = $(AM_CPPFLAGS) $(ASSIMP_CFLAGS)
assimp_la_CFLAGS = $(COMMON_CFLAGS)
assimp_la_LDFLAGS = $(MODULE_FLAGS)
assimp_la_LIBADD = $(ASSIMP_LIBS) -lm
endif

if HAVE_MESHOPT
module_LTLIBRARIES += meshopt.la
meshopt_la_SOURCES = src/formats/scene/meshopt_module.c
meshopt_la_CPPFLAGS = $(AM_CPPFLAGS) $(MESHOPT_CFLAGS)
meshopt_la_CFLAGS = $(COMMON_CFLAGS)
meshopt_la_LDFLAGS = $(MODULE_FLAGS)
meshopt_la_LIBADD = $(MESHOPT_LIBS)
endif

MODULE_CXXFLAGS = -std=c++17 $(filter-out %-prototypes,$(WARNINGS)) -fvisibility=hidden

if HAVE_DRACO
module_LTLIBRARIES += draco.la
draco_la_SOURCES = src/formats/scene/draco_module.cpp
draco_la_CPPFLAGS = $(AM_CPPFLAGS) $(DRACO_CFLAGS)
draco_la_CXXFLAGS = $(MODULE_CXXFLAGS)
draco_la_LDFLAGS = $(MODULE_FLAGS)
draco_la_LIBADD = $(DRACO_LIBS)
endif

if HAVE_OPENCASCADE
module_LTLIBRARIES += cad.la
cad_la_SOURCES = \
	src/formats/scene/cad.hpp src/formats/scene/cad_mesh.cpp src/formats/scene/cad_module.cpp \
	src/formats/scene/cad_repair.cpp src/formats/scene/cad_structure.cpp
cad_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCASCADE_CFLAGS)
cad_la_CXXFLAGS = $(MODULE_CXXFLAGS)
cad_la_LDFLAGS = $(MODULE_FLAGS)
cad_la_LIBADD = $(OPENCASCADE_LIBS)
endif
