IMPORT_TESTS = tests/import/parity.sh tests/import/presets.sh tests/import/refusals.sh tests/import/settings.sh
TESTS += $(IMPORT_TESTS)
if HAVE_CURL
TESTS += tests/import/hub.sh
endif
EXTRA_DIST += \
	$(IMPORT_TESTS) tests/import/checkpoints.py tests/import/common.sh tests/import/hub.sh \
	tests/import/recorded.json tests/import/server.py
