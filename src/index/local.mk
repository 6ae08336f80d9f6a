libcore_la_SOURCES += \
	src/index/agenda.c src/index/agenda.h src/index/candidates.c src/index/candidates.h \
	src/index/catalogue.c src/index/catalogue.h src/index/check.c src/index/check.h \
	src/index/describe.c src/index/describe.h src/index/entries.c src/index/entries.h \
	src/index/facts.c src/index/facts.h src/index/file.c src/index/file.h src/index/findings.h \
	src/index/handle.c src/index/handle.h src/index/hits.c src/index/hits.h src/index/lock.c src/index/lock.h src/index/lookups.c src/index/lookups.h \
	src/index/merge.c src/index/optional.c src/index/optional.h \
	src/index/name_query.c src/index/name_query.h \
	src/index/name_table.c src/index/name_table.h src/index/name_words.c src/index/name_words.h \
	src/index/names.c src/index/names.h \
	src/index/backlog.c src/index/backlog.h src/index/criteria.c src/index/criteria.h \
	src/index/fill.c src/index/fill.h src/index/joint.c src/index/joint.h \
	src/index/joint_search.c src/index/joint_search.h \
	src/index/towers.c src/index/towers.h src/index/viewers.c src/index/viewers.h \
	src/index/places.c src/index/places.h src/index/probe.c src/index/probe.h \
	src/index/prune.c src/index/relate.c src/index/reread.c src/index/reread.h \
	src/index/salvage.c src/index/salvage.h \
	src/index/scan.c src/index/scan.h src/index/scan_object.c src/index/scan_object.h \
	src/index/search.c src/index/search.h src/index/skips.c src/index/skips.h \
	src/index/spaces.c src/index/spaces.h src/index/store.c src/index/survey.c \
	src/index/update.c src/index/update.h src/index/writer.c src/index/writer.h

noinst_PROGRAMS += bench/fill-index bench/grow-index bench/rank-index
bench_fill_index_LDADD = libcore.la
bench_grow_index_LDADD = libcore.la
bench_rank_index_LDADD = libcore.la

noinst_PROGRAMS += bench/writer
writer_stubs = collection_walk collection_take_stamp collection_hash path_facts encode
bench_writer_LDADD = libcore.la
bench_writer_LDFLAGS = $(writer_stubs:%=-Wl,--wrap=%)
