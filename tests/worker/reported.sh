#!/usr/bin/env bash
# Files like those of public bug reports read as their table says, alone and in a folder.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

cp -R "$SOURCE_DIR/tests/shape/forms/reported" .
chmod -R u+w reported
python3 "$SOURCE_DIR/tests/worker/reported.py" "$SHAPESEEK" "$WORK/reported"
