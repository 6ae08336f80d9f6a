if HAVE_PYTHON
TESTS += tests/python/package.sh
endif
EXTRA_DIST += tests/python/common.sh tests/python/conftest.py tests/python/package.sh tests/python/test_calls.py \
	tests/python/test_descriptors.py tests/python/test_index.py tests/python/test_inputs.py \
	tests/python/test_models.py tests/python/with_trimesh.py
