libcore_la_SOURCES += \
	src/cluster/cluster.c src/cluster/cluster.h src/cluster/exchange.c src/cluster/exchange.h src/cluster/job.c \
	src/cluster/crew.c src/cluster/crew.h src/cluster/dispatch.c src/cluster/dispatch.h src/cluster/follow.c \
	src/cluster/lanes.c src/cluster/lanes.h src/cluster/letters.h src/cluster/parcel.c src/cluster/parcel.h \
	src/cluster/post.c src/cluster/post.h src/cluster/transport.h

if HAVE_MPI
module_LTLIBRARIES += mpi.la
mpi_la_SOURCES = src/cluster/mpi.c
mpi_la_CFLAGS = $(COMMON_CFLAGS) $(MPI_CFLAGS)
mpi_la_LDFLAGS = $(MODULE_FLAGS)
mpi_la_LIBADD = $(MPI_LIBS)
endif
