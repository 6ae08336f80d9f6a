# shellcheck shell=bash
# What the import tests share. Nothing in them reaches the real hub or the user's cache and token.
# shellcheck source=tests/common.sh
source "$SOURCE_DIR/tests/common.sh"

unset "${!HF_@}" "${!HUGGING@}" TRANSFORMERS_OFFLINE {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
export HF_HUB_OFFLINE=1

checkpoint() { python3 "$SOURCE_DIR/tests/import/checkpoints.py" "$@"; }

# edit FILE FILTER: changes a JSON file with jq.
edit() { jq "$2" "$1" >"$SCRATCH/edited" && mv "$SCRATCH/edited" "$1"; }

# metadata MODEL: prints it as JSON.
metadata() { head -c $((8 + $(od -An -N8 -tu8 "$1"))) "$1" | tail -c +9 | jq .__metadata__; }

# [CODE=2] not_imported TEXT SOURCE [OPTION]...
not_imported() {
    refused "${CODE:-1}" "$1" import "${@:2}" -o refused.model
    assert test ! -e refused.model
}

# tensor MODEL NAME: prints a hash of its values.
tensor() {
    local header begin end
    header=$((8 + $(od -An -N8 -tu8 "$1")))
    if ! read -r begin end < <(head -c $header "$1" | tail -c +9 |
        jq -r --arg name "$2" '.[$name].data_offsets // empty | join(" ")'); then
        echo "FAIL: $1 has no tensor $2" >&2
        kill $$ # callers run this in a subshell, whose status they lose
        return 1
    fi
    head -c $((header + end)) "$1" | tail -c $((end - begin)) | md5sum
}
