serve_scripts = tests/serve/api.sh tests/serve/command.sh tests/serve/page.sh tests/serve/scenes.sh

if HAVE_CMOCKA
check_PROGRAMS += tests/serve/preview.test
TESTS += tests/serve/preview.test
endif
tests_serve_preview_test_SOURCES = tests/serve/preview.c tests/shape/support.c tests/shape/support.h
tests_serve_preview_test_LDADD = $(UNIT_LDADD)

if HAVE_MICROHTTPD
TESTS += $(serve_scripts)
endif
EXTRA_DIST += $(serve_scripts) tests/serve/api.py tests/serve/browser.py tests/serve/common.sh \
	tests/serve/guards.py tests/serve/page.py tests/serve/scenes.py tests/serve/server.py
