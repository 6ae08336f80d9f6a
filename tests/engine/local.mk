trial_sources = tests/engine/trial.c tests/engine/trial.h

noinst_PROGRAMS += tests/engine/write-trial
tests_engine_write_trial_SOURCES = tests/engine/write-trial.c $(trial_sources)
tests_engine_write_trial_LDADD = libcore.la

if HAVE_CMOCKA
check_PROGRAMS += tests/engine/parity.test
TESTS += tests/engine/parity.test
endif
tests_engine_parity_test_SOURCES = tests/engine/parity.c $(trial_sources)
tests_engine_parity_test_LDADD = $(UNIT_LDADD)

EXTRA_DIST += tests/engine/recorded.json
