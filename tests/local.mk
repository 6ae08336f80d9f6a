# Unit tests link libcore; shell tests drive the program, which tests/common.sh finds through SHAPESEEK.
UNIT_LDADD = libcore.la $(CMOCKA_LIBS)
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export SHAPESEEK='$(abs_builddir)/shapeseek' SOURCE_DIR='$(abs_srcdir)' \
	BUILD_DIR='$(abs_builddir)' SHAPESEEK_WORDS_MODEL='$(abs_srcdir)/tests/siglip/tiny';

if !HAVE_CMOCKA
check-local:
	@echo 'The unit tests need cmocka (Debian: libcmocka-dev). Install it and run configure again.' >&2; exit 1
endif

include tests/kernels/local.mk
include tests/shape/local.mk
include tests/scene/local.mk
include tests/items/local.mk
include tests/sample/local.mk
include tests/image/local.mk
include tests/generate/local.mk
include tests/import/local.mk
include tests/siglip/local.mk
include tests/looks/local.mk
include tests/data/local.mk
include tests/eval/local.mk
include tests/index/local.mk
include tests/engine/local.mk
include tests/sides/local.mk
include tests/scan/local.mk
include tests/photos/local.mk
include tests/cluster/local.mk
include tests/cli/local.mk
include tests/worker/local.mk
include tests/duplicates/local.mk
include tests/serve/local.mk
include tests/library/local.mk
include tests/python/local.mk
include tests/packaging/local.mk
