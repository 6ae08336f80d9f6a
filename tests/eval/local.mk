if HAVE_CMOCKA
check_PROGRAMS += tests/eval/protocols.test tests/eval/retrieval.test tests/eval/tsne.test
TESTS += tests/eval/protocols.test tests/eval/retrieval.test tests/eval/tsne.test
endif
tests_eval_protocols_test_SOURCES = tests/eval/protocols.c
tests_eval_protocols_test_LDADD = $(UNIT_LDADD)
tests_eval_retrieval_test_SOURCES = tests/eval/retrieval.c
tests_eval_retrieval_test_LDADD = $(UNIT_LDADD)
tests_eval_tsne_test_SOURCES = tests/eval/tsne.c
tests_eval_tsne_test_LDADD = $(UNIT_LDADD)

TESTS += tests/eval/command.sh tests/eval/photos.sh
EXTRA_DIST += tests/eval/command.sh tests/eval/photos.sh
