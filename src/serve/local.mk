shapeseek_SOURCES += src/serve/module.h
EXTRA_DIST += data/systemd/shapeseek-serve.service.in

# src/serve/page.c lists these too. `compare --html` needs some of them, with or without the server.
servepagedir = $(pkgdatadir)/serve
dist_servepage_DATA = \
	data/serve/box.js data/serve/cropper.js data/serve/notices.js \
	data/serve/api.js data/serve/browse.js data/serve/cards.js data/serve/clipboard.js data/serve/compare.js \
	data/serve/controls.js data/serve/dom.js data/serve/duplicates.js data/serve/format.js \
	data/serve/index.html data/serve/inspector.js data/serve/layout.css data/serve/login.js \
	data/serve/logo.svg data/serve/main.js data/serve/orbit.js data/serve/overlay.js data/serve/painter.js \
	data/serve/ply.js data/serve/route.js data/serve/similar.js data/serve/states.js data/serve/theme.css \
	data/serve/tree.js data/serve/upload.js data/serve/viewer.css data/serve/viewer.js
noinst_DATA = share/shapeseek/serve

if HAVE_MICROHTTPD
# It finds the public functions in the program that loads it.
module_LTLIBRARIES += serve.la
serve_la_SOURCES = \
	src/serve/access.c src/serve/access.h src/serve/address.c src/serve/address.h src/serve/cache.c \
	src/serve/cache.h src/serve/common.c src/serve/common.h \
	src/serve/comparisons.c src/serve/comparisons.h src/serve/downloads.c src/serve/downloads.h \
	src/serve/connections.c src/serve/connections.h \
	src/serve/duplicates.c src/serve/duplicates.h src/serve/entries.c src/serve/entries.h src/serve/http.c \
	src/serve/http.h src/serve/lanes.c src/serve/lanes.h src/serve/limits.h src/serve/page.c \
	src/serve/page.h src/serve/peer.c src/serve/peer.h \
	src/serve/previews.c src/serve/previews.h src/serve/queries.c src/serve/queries.h \
	src/serve/request.c src/serve/request.h src/serve/routes.c src/serve/routes.h src/serve/server.c \
	src/serve/server.h src/serve/upload.c src/serve/upload.h
serve_la_CFLAGS = $(AM_CFLAGS) $(MICROHTTPD_CFLAGS)
serve_la_LDFLAGS = -module -avoid-version
serve_la_LIBADD = $(MICROHTTPD_LIBS) $(JANSSON_LIBS) -lm

servesettingsdir = $(sysconfdir)/shapeseek
dist_servesettings_DATA = data/systemd/serve.conf
systemdsystemunit_DATA = shapeseek-serve.service
endif

CLEANFILES = shapeseek-serve.service

shapeseek-serve.service: data/systemd/shapeseek-serve.service.in Makefile
	$(AM_V_GEN)sed -e 's|@bindir[@]|$(bindir)|' -e 's|@sysconfdir[@]|$(sysconfdir)|' $< >$@

# The server finds its page before it is installed, too.
share/shapeseek/serve:
	@$(MKDIR_P) $(@D) && ln -sfn '$(abs_srcdir)/data/serve' $@
