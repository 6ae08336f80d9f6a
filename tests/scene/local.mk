EXTRA_DIST += tests/scene/cases.py tests/scene/fbx_writer.py tests/scene/scenes.sh
TESTS += tests/scene/scenes.sh

check_PROGRAMS += tests/scene/show
tests_scene_show_SOURCES = tests/scene/show.c
tests_scene_show_LDADD = libcore.la

if HAVE_CMOCKA
check_PROGRAMS += tests/scene/parts.test
TESTS += tests/scene/parts.test
endif

tests_scene_parts_test_SOURCES = tests/scene/parts.c
tests_scene_parts_test_LDADD = $(UNIT_LDADD)
