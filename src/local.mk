libcore_la_SOURCES += \
	src/net/cmam.c src/net/config.c src/net/config.h src/net/describe.c src/net/describe.h \
	src/net/describer.c src/net/describer.h src/net/dgcnn.c src/net/imam.c src/net/keys.c src/net/keys.h \
	src/net/layers.c src/net/model.c src/net/model.h src/net/network.c src/net/network.h src/net/positions.c \
	src/net/scapvnet.c src/net/source.c src/net/source.h src/net/svam.c src/net/t3drn.c src/net/t3drn.h \
	src/net/view_cnn.c src/net/vit.c src/shape/axes.c src/shape/axes.h src/shape/fingerprint.c \
	src/shape/fingerprint.h src/shape/pose.c src/shape/pose.h src/train/align.c src/train/align.h \
	src/train/align_fit.c src/train/augment.c src/train/augment.h src/train/cache.c src/train/cache.h \
	src/train/checkpoint.c src/train/checkpoint.h src/train/clusters.c src/train/clusters.h \
	src/train/groups.c src/train/groups.h src/train/history.c src/train/history.h src/train/optimizer.c \
	src/train/optimizer.h src/train/part.c src/train/part.h src/train/plan.c src/train/plan.h \
	src/train/run.c src/train/run.h src/train/safe.c src/train/safe.h src/train/scapvnet_recipe.c \
	src/train/stage.c src/train/stage.h src/train/start.c src/train/start.h src/train/store.c \
	src/train/store.h src/train/t3drn_images.c src/train/t3drn_images.h src/train/t3drn_recipe.c \
	src/train/t3drn_step.c src/train/t3drn_step.h src/train/vary.c src/train/vary.h
