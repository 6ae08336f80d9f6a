libcore_la_SOURCES += \
	src/train/align.c src/train/align.h src/train/align_fit.c src/train/augment.c src/train/augment.h \
	src/train/cache.c src/train/cache.h src/train/checkpoint.c src/train/checkpoint.h src/train/clusters.c \
	src/train/clusters.h src/train/groups.c src/train/groups.h src/train/history.c src/train/history.h \
	src/train/part.c src/train/part.h src/train/plan.c \
	src/train/plan.h src/train/run.c src/train/run.h src/train/safe.c src/train/safe.h \
	src/train/scapvnet_recipe.c src/train/stage.c src/train/stage.h src/train/start.c src/train/start.h \
	src/base/store.c src/base/store.h src/train/t3drn_images.c src/train/t3drn_images.h \
	src/train/t3drn_recipe.c src/train/t3drn_step.c src/train/t3drn_step.h src/train/vary.c src/train/vary.h \
	src/train/context.h src/train/file_list.c src/train/file_list.h src/train/lost.c src/train/lost.h \
	src/train/preset.c src/train/preset.h src/train/samples.c src/train/samples.h src/train/side_pairs.c \
	src/train/side_pairs.h src/train/sides_recipe.c src/train/studio_recipe.c src/train/source.c src/train/source.h \
	src/train/distil_recipe.c src/train/examples.c src/train/examples.h

# Presets as earlier releases had them, for their checkpoints.
dist_pkgdata_DATA += models/paper-alexnet-v1.ini models/paper-resnet34-v1.ini models/paper-t3drn-v1.ini \
	models/photo-v1.ini
