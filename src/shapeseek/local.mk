include_HEADERS = src/shapeseek.h
pkginclude_HEADERS = \
	src/shapeseek/base.h src/shapeseek/compare.h src/shapeseek/duplicates.h src/shapeseek/index.h \
	src/shapeseek/models.h src/shapeseek/previews.h src/shapeseek/scoring.h src/shapeseek/shapes.h \
	src/shapeseek/training.h src/shapeseek/descriptors.h src/shapeseek/inputs.h
