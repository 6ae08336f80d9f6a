ACLOCAL_AMFLAGS = -I m4

# Paths between installed folders, so that an installation can be moved.
relative_path = $(shell realpath -m -s --relative-to='$(1)' '$(2)')

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)/simd $(PNG_CFLAGS) $(SQLITE_CFLAGS) $(JANSSON_CFLAGS) \
	$(UTF8PROC_CFLAGS) $(IMAGE_CFLAGS) $(WEBP_CFLAGS) -DMODULEDIR='"$(moduledir)"' \
	-DPKGDATADIR='"$(pkgdatadir)"' -DDATA_FROM_LIBDIR='"$(call relative_path,$(libdir),$(pkgdatadir))"'
# Without contraction, sampling and rendering give the same bits on every CPU.
COMMON_CFLAGS = -std=c11 $(WARNINGS) -fvisibility=hidden -ffp-contract=off -fno-math-errno
AM_CFLAGS = $(COMMON_CFLAGS) $(OPENMP_CFLAGS)

# The tests link the hidden functions through libcore.
noinst_LTLIBRARIES = libcore.la
libcore_la_SOURCES =
libcore_la_LIBADD = libsimd.la libread.la -liniparser $(PNG_LIBS) $(IMAGE_LIBS) $(WEBP_LIBS) $(SQLITE_LIBS) \
	$(UTF8PROC_LIBS) $(JANSSON_LIBS) -lm

# What the reader program shares with the library.
noinst_LTLIBRARIES += libread.la
libread_la_SOURCES =
libread_la_CPPFLAGS = $(AM_CPPFLAGS)
libread_la_CFLAGS = $(COMMON_CFLAGS)
libread_la_LIBADD = $(JANSSON_LIBS) -lm

lib_LTLIBRARIES = libshapeseek.la
libshapeseek_la_SOURCES =
libshapeseek_la_LIBADD = libcore.la
libshapeseek_la_LDFLAGS = -version-info 1:0:0 -no-undefined
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = shapeseek.pc

# See src/base/module.h.
moduledir = $(libdir)/shapeseek-$(VERSION)
module_LTLIBRARIES =
module_PROGRAMS =

MODULE_FLAGS = -module -avoid-version -no-undefined

bin_PROGRAMS = shapeseek
shapeseek_SOURCES =
shapeseek_LDADD = libshapeseek.la $(JANSSON_LIBS) -lm
shapeseek_LDFLAGS = -Wl,-rpath,'$$ORIGIN/$(call relative_path,$(bindir),$(libdir))'

dist_pkgdata_DATA = models/backbone.ini models/compact.ini models/paper-alexnet.ini \
	models/paper-resnet34.ini models/paper-t3drn.ini models/photo.ini models/starter.ini models/distil.ini \
	models/starter.safetensors
dist_man_MANS = man/shapeseek-preset.5 man/shapeseek-input.7
dist_doc_DATA = README.md NEWS LICENSE

bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = completion/shapeseek
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = completion/_shapeseek

# tests/packaging/tarball.sh names any file that the tarball lacks.
EXTRA_DIST = bench docs scripts pyproject.toml shapeseek.spec debian/changelog debian/clean debian/control \
	debian/copyright debian/libshapeseek-dev.install debian/libshapeseek1.install debian/libshapeseek1.symbols \
	debian/not-installed debian/rules debian/shapeseek-cad.install debian/shapeseek-data.install \
	debian/shapeseek-mpi.install debian/shapeseek.docs debian/shapeseek.install debian/shapeseek.postrm \
	debian/python3-shapeseek.install debian/shapeseek-data.lintian-overrides debian/source debian/tests
noinst_PROGRAMS =

check_PROGRAMS =
TESTS =

include simd/local.mk
include src/base/local.mk
include src/nn/local.mk
include src/cluster/local.mk
include src/geometry/local.mk
include src/items/local.mk
include src/formats/local.mk
include src/reader/local.mk
include src/worker/local.mk
include src/source/local.mk
include src/sample/local.mk
include src/generate/local.mk
include src/data/local.mk
include src/net/local.mk
include src/model/local.mk
include src/siglip/local.mk
include src/encode/local.mk
include src/sides/local.mk
include src/looks/local.mk
include src/scan/local.mk
include src/photos/local.mk
include src/database/local.mk
include src/vectors/local.mk
include src/duplicates/local.mk
include src/import/local.mk
include src/eval/local.mk
include src/train/local.mk
include src/index/local.mk
include src/shapeseek/local.mk
include src/api/local.mk
include src/serve/local.mk
include src/cli/local.mk
include python/local.mk

include tests/local.mk

# The program finds its data before it is installed, too.
all-local:
	@$(MKDIR_P) share/shapeseek
	@for file in $(dist_pkgdata_DATA); do ln -sf "$(abs_srcdir)/$$file" share/shapeseek/; done

clean-local:
	rm -rf share

# Cancels make's own rules, which would try to compile the folder tests/shape/forms from forms.c.
%: %.c
%: %.o

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +
