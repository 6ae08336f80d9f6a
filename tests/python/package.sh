#!/bin/bash
# The Python package of the build tree. Arguments go to pytest.
# shellcheck source=tests/python/common.sh
source "$SOURCE_DIR/tests/python/common.sh"

PYTHONPATH=$BUILD_DIR/site-packages PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "${python[@]}" -m pytest -q -p no:cacheprovider \
    --basetemp="$WORK/pytest" "$SOURCE_DIR/tests/python" "$@"
