#!/bin/bash
# Both shells complete what --help lists, and file names arrive whole. See completion.py.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

mkdir -p bin bash zsh share/{bash-completion/completions,zsh/site-functions,shapeseek}
cp "$SOURCE_DIR/completion/shapeseek" share/bash-completion/completions
cp "$SOURCE_DIR/completion/_shapeseek" share/zsh/site-functions
cp "$SOURCE_DIR"/models/*.ini share/shapeseek
ln -s "$SHAPESEEK" bin/shapeseek

for shell in bash zsh; do
    command -v $shell >/dev/null || fail "this test needs $shell"
    expect_exit 0 env -C $shell PATH="$WORK/bin:$PATH" \
        python3 "$SOURCE_DIR/tests/packaging/completion.py" $shell "$WORK/share"
done
