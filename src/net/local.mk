libcore_la_SOURCES += \
	src/net/cmam.c src/net/config.h src/net/dgcnn.c src/net/imam.c src/net/layers.c src/net/matching.c \
	src/net/network.c src/net/network.h src/net/positions.c src/net/scapvnet.c src/net/sides.c src/net/svam.c \
	src/net/studio.c src/net/t3drn.c src/net/t3drn.h src/net/view_cnn.c src/net/vit.c \
	src/net/siglip.c src/net/siglip.h
