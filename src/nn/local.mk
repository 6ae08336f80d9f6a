libcore_la_SOURCES += \
	src/nn/accumulator.c src/nn/accumulator.h src/nn/arena.c src/nn/bands.c src/nn/bands.h src/nn/barrier.c \
	src/nn/epilogue.c src/nn/epilogue.h src/nn/fuse.c src/nn/graph.c src/nn/graph.h src/nn/members.h src/nn/matrix.c \
	src/nn/matrix.h src/nn/op.h src/nn/ops/assemble.c src/nn/ops/attention.c src/nn/ops/conv.c \
	src/nn/ops/conv.h src/nn/ops/conv_patches.c src/nn/ops/conv_winograd.c src/nn/ops/edge.c \
	src/nn/ops/items.c src/nn/ops/knn.c src/nn/ops/linear.c src/nn/ops/loss.c src/nn/ops/norm.c \
	src/nn/ops/pixels.c src/nn/ops/pointwise.c src/nn/ops/pool.c src/nn/ops/product_max.c \
	src/nn/ops/refinement.c src/nn/ops/table.c src/nn/product.h src/nn/program.c \
	src/nn/program.h src/nn/safetensors.c src/nn/safetensors.h src/nn/schedule.c src/nn/schedule.h \
	src/nn/optimizer.c src/nn/optimizer.h src/nn/weights.c src/nn/weights.h src/nn/compact.c \
	src/nn/compact.h src/nn/ops/compact_linear.c src/nn/ops/joint_attention.c

if HAVE_ONEDNN
libcore_la_SOURCES += src/nn/product_dnnl.c
libcore_la_LIBADD += -ldnnl
else
libcore_la_SOURCES += src/nn/product_simd.c
endif
