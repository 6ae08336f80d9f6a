# Every test finds tiny/ through SHAPESEEK_WORDS_MODEL, so that none downloads. bench/siglip.py writes it.
EXTRA_DIST += tests/siglip/tiny

check_PROGRAMS += tests/siglip/describe
tests_siglip_describe_LDADD = libcore.la
