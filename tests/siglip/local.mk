# Every test finds tiny/ through SHAPESEEK_WORDS_MODEL, so that none downloads. bench/siglip.py writes it.
if HAVE_SENTENCEPIECE
TESTS += tests/siglip/parity.sh
endif
EXTRA_DIST += \
	tests/siglip/parity.sh tests/siglip/photo.png tests/siglip/recorded.json tests/siglip/tiny \
	tests/siglip/view.png

check_PROGRAMS += tests/siglip/describe
tests_siglip_describe_LDADD = libcore.la
