packaging_scripts = tests/packaging/completion.sh tests/packaging/layers.sh tests/packaging/metadata.sh \
	tests/packaging/platforms.sh tests/packaging/skips.sh tests/packaging/tarball.sh

TESTS += $(packaging_scripts)
EXTRA_DIST += $(packaging_scripts) tests/packaging/completion.py
