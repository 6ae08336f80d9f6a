trial_sources = tests/engine/record.h tests/engine/trial.c tests/engine/trial.h tests/engine/trial_scapvnet.c \
	tests/engine/trial_t3drn.c

noinst_PROGRAMS += tests/engine/write-trial
tests_engine_write_trial_SOURCES = tests/engine/write-trial.c $(trial_sources)
tests_engine_write_trial_LDADD = libcore.la

if HAVE_CMOCKA
check_PROGRAMS += tests/engine/parity.test tests/engine/recipe.test tests/engine/safe.test
TESTS += tests/engine/parity.test tests/engine/recipe.test tests/engine/safe.test tests/engine/thread-limit.sh
check_PROGRAMS += tests/engine/encode.test
TESTS += tests/engine/encode.test
endif
tests_engine_encode_test_SOURCES = tests/engine/encode.c
tests_engine_encode_test_LDADD = $(UNIT_LDADD)
tests_engine_encode_test_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=shape_fetch
tests_engine_parity_test_SOURCES = tests/engine/parity.c $(trial_sources)
tests_engine_parity_test_LDADD = $(UNIT_LDADD)
tests_engine_recipe_test_SOURCES = tests/engine/recipe.c
tests_engine_recipe_test_LDADD = $(UNIT_LDADD)
tests_engine_safe_test_SOURCES = tests/engine/safe.c
tests_engine_safe_test_LDADD = $(UNIT_LDADD)

engine_scripts = tests/engine/adapting.sh tests/engine/photos.sh \
	tests/engine/installed.sh tests/engine/presets.sh tests/engine/training.sh \
	tests/engine/distilling.sh tests/engine/lost.sh tests/engine/outputs.sh tests/engine/released.sh
TESTS += $(engine_scripts)
if HAVE_MPI
TESTS += tests/engine/lost-on-ranks.sh
endif
EXTRA_DIST += $(engine_scripts) tests/engine/thread-limit.sh tests/engine/recorded.json \
	tests/engine/losing.sh tests/engine/lost-on-ranks.sh tests/engine/released tests/engine/tiny.sh
