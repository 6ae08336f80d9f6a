if HAVE_CMOCKA
check_PROGRAMS += tests/eval/retrieval.test
TESTS += tests/eval/retrieval.test
endif
tests_eval_retrieval_test_SOURCES = tests/eval/retrieval.c
tests_eval_retrieval_test_LDADD = $(UNIT_LDADD)
