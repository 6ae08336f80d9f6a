# shellcheck shell=bash
# What the tests of the library's interface share.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

# The public header without its comments, on one line.
header_text() { grep -hv '^#' "$SOURCE_DIR"/src/shapeseek/*.h | tr -s ' \n' ' ' | sed -E 's@/\*([^*]|\*[^/])*\*/@@g'; }

# Each public function's declaration, one a line.
prototypes() { header_text | grep -oE 'SSK_API [^;]+;' | cut -d ' ' -f 2-; }
