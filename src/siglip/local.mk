libcore_la_SOURCES += \
	src/siglip/file.c src/siglip/file.h src/siglip/siglip.h src/siglip/tokenizer.c src/siglip/tokenizer.h \
	src/siglip/tokenizer_module.h src/siglip/tower.c src/siglip/stream.c src/siglip/stream.h

if HAVE_SENTENCEPIECE
module_LTLIBRARIES += tokenizer.la
tokenizer_la_SOURCES = src/siglip/tokenizer_module.cpp
tokenizer_la_CPPFLAGS = $(AM_CPPFLAGS) $(SENTENCEPIECE_CFLAGS)
tokenizer_la_CXXFLAGS = -std=c++17 $(filter-out %-prototypes,$(WARNINGS)) -fvisibility=hidden
tokenizer_la_LDFLAGS = $(MODULE_FLAGS)
tokenizer_la_LIBADD = $(SENTENCEPIECE_LIBS:-lsentencepiece_train=)
endif
