# Every kernel file is compiled once for each tier that the architecture has. The neondot tier is neon with
# other packed products.
simd_kernels = simd/attention.c simd/coding.c simd/edge.c simd/head.c simd/knn.c simd/norm.c simd/panels.c \
	simd/pool.c simd/product.c simd/raster.c simd/rows.c simd/sample.c simd/scan.c simd/studio.c \
	simd/update.c simd/winograd.c
AVX2_FLAGS = -mavx2 -mfma -mbmi2 -mpopcnt
AVX512_FLAGS = $(AVX2_FLAGS) -mavx512f -mavx512bw -mavx512dq -mavx512vl

noinst_LTLIBRARIES += libsimd.la libportable.la
libsimd_la_SOURCES = simd/dispatch.c simd/simd.h simd/studio.h simd/tile.h simd/vector.h simd/vector/avx2.h \
	simd/vector/avx512.h simd/vector/neon.h simd/vector/portable.h
libsimd_la_LIBADD = libportable.la -lm
libportable_la_SOURCES = $(simd_kernels)
libportable_la_CFLAGS = $(COMMON_CFLAGS) $(KERNEL_CFLAGS) -DSIMD_TIER=portable -DSIMD_PORTABLE

if X86_64
noinst_LTLIBRARIES += libavx2.la libavx512.la libavx512bf16.la
libsimd_la_LIBADD += libavx2.la libavx512.la libavx512bf16.la
libavx2_la_SOURCES = $(simd_kernels)
libavx2_la_CFLAGS = $(COMMON_CFLAGS) $(KERNEL_CFLAGS) -DSIMD_TIER=avx2 -DSIMD_AVX2 $(AVX2_FLAGS)
libavx512_la_SOURCES = $(simd_kernels)
libavx512_la_CFLAGS = $(COMMON_CFLAGS) $(KERNEL_CFLAGS) -DSIMD_TIER=avx512 $(AVX512_FLAGS)
libavx512bf16_la_SOURCES = $(simd_kernels)
libavx512bf16_la_CFLAGS = $(COMMON_CFLAGS) $(KERNEL_CFLAGS) -DSIMD_TIER=avx512bf16 $(AVX512_FLAGS) -mavx512bf16
endif

if AARCH64
noinst_LTLIBRARIES += libneon.la libneondot.la
libsimd_la_LIBADD += libneon.la libneondot.la
libneon_la_SOURCES = $(simd_kernels) simd/packed_neon.c
libneon_la_CFLAGS = $(COMMON_CFLAGS) $(KERNEL_CFLAGS) -DSIMD_TIER=neon $(NEON_FLAGS)
libneondot_la_SOURCES = simd/packed_neon.c
libneondot_la_CFLAGS = $(COMMON_CFLAGS) $(KERNEL_CFLAGS) -DSIMD_TIER=neondot $(NEON_FLAGS) -march=armv8.2-a+dotprod
endif
