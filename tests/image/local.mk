image_tests = tests/image/decode.test tests/image/photo.test tests/image/views.test
image_support = tests/image/pictures.c tests/image/pictures.h $(shape_support)
EXTRA_DIST += tests/image/heif

if HAVE_CMOCKA
check_PROGRAMS += $(image_tests)
TESTS += $(image_tests)
endif

tests_image_decode_test_SOURCES = tests/image/decode.c $(image_support)
tests_image_decode_test_LDADD = $(UNIT_LDADD)

tests_image_photo_test_SOURCES = tests/image/photo.c $(image_support)
tests_image_photo_test_LDADD = $(UNIT_LDADD)

tests_image_views_test_SOURCES = tests/image/views.c $(image_support)
tests_image_views_test_LDADD = $(UNIT_LDADD)
