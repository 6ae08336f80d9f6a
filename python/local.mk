python_sources = \
	python/shapeseek/__init__.py python/shapeseek/_binding.pyi python/shapeseek/_calls.py \
	python/shapeseek/_duplicates.py python/shapeseek/_errors.py python/shapeseek/_index.py \
	python/shapeseek/_info.py python/shapeseek/_inputs.py python/shapeseek/_model.py \
	python/shapeseek/_notebook.py python/shapeseek/_progress.py python/shapeseek/_results.py \
	python/shapeseek/_scoring.py python/shapeseek/_shapes.py python/shapeseek/_training.py \
	python/shapeseek/py.typed
EXTRA_DIST += $(python_sources) python/build_hook.py python/shapeseek_command.py python/write_binding.py

if HAVE_PYTHON
packagedir = $(pythondir)/shapeseek
package_DATA = $(python_sources)
# Automake installs this among the data, and so after the library that it links.
package_LTLIBRARIES = python/_binding.abi3.la
python__binding_abi3_la_SOURCES = python/binding.h python/watch.c
nodist_python__binding_abi3_la_SOURCES = python/binding.c
python__binding_abi3_la_CPPFLAGS = -I$(srcdir)/src -I$(srcdir)/python $(PYTHON_CFLAGS)
python__binding_abi3_la_CFLAGS = -fvisibility=hidden
python__binding_abi3_la_LIBADD = libshapeseek.la
python__binding_abi3_la_LDFLAGS = -module -avoid-version \
	-Wl,-rpath,'$$ORIGIN/$(call relative_path,$(packagedir),$(libdir))'

python/binding.c: python/binding.h python/write_binding.py $(include_HEADERS) $(pkginclude_HEADERS)
	$(AM_V_GEN)$(MKDIR_P) python && $(CC) -E -I$(srcdir)/src $< | '$(PYTHON)' $(srcdir)/python/write_binding.py $@

# With this folder as PYTHONPATH, the package works before it is installed.
noinst_DATA += site-packages
site-packages: $(python_sources) python/_binding.abi3.la
	$(AM_V_GEN)rm -rf $@ && $(MKDIR_P) $@/shapeseek && ln -s ../../python/.libs/_binding.abi3.so \
		$(python_sources:%='$(abs_srcdir)/%') $@/shapeseek
endif

CLEANFILES += python/binding.c
clean-local: clean-site-packages
clean-site-packages:
	rm -rf site-packages
