libcore_la_SOURCES += \
	src/cluster/cluster.c src/cluster/cluster.h src/cluster/dispatch.c src/cluster/dispatch.h \
	src/cluster/exchange.c src/cluster/exchange.h src/cluster/follow.c src/cluster/job.c src/cluster/lanes.c \
	src/cluster/lanes.h src/cluster/mailbox.c src/cluster/mailbox.h src/cluster/message.h src/cluster/packet.c \
	src/cluster/packet.h src/cluster/pipeline.c src/cluster/pipeline.h src/cluster/transport.h

if HAVE_MPI
module_LTLIBRARIES += mpi.la
mpi_la_SOURCES = src/cluster/mpi.c
mpi_la_CFLAGS = $(COMMON_CFLAGS) $(MPI_CFLAGS)
mpi_la_LDFLAGS = $(MODULE_FLAGS)
mpi_la_LIBADD = $(MPI_LIBS)
endif
