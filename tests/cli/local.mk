cli_scripts = tests/cli/failures.sh tests/cli/inspect.sh tests/cli/manual.sh tests/cli/names.sh \
	tests/cli/outputs.sh tests/cli/signals.sh tests/cli/starter.sh tests/cli/usage.sh tests/cli/workflow.sh

TESTS += $(cli_scripts)
EXTRA_DIST += tests/common.sh tests/cli/respell.py $(cli_scripts)
