packaging_scripts = tests/packaging/completion.sh tests/packaging/metadata.sh tests/packaging/tarball.sh

TESTS += $(packaging_scripts)
EXTRA_DIST += $(packaging_scripts) tests/packaging/completion.py
