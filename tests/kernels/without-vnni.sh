#!/bin/bash
# Without VNNI, oneDNN sums pairs of int8 products in 16 bits. Every operation must still be right there.
set -eu
DNNL_MAX_CPU_ISA=AVX2 SHAPESEEK_SIMD=avx2 "$BUILD_DIR/operations.test"
DNNL_MAX_CPU_ISA=AVX512_CORE SHAPESEEK_SIMD=avx512 "$BUILD_DIR/operations.test"
