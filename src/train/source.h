/* What a run starts from: its preset, and the weights that the request or the preset names. */
#ifndef TRAIN_SOURCE_H
#define TRAIN_SOURCE_H

#include "train/run.h"

/* Sets the run's preset, its source and that part of its identity. A run that resumes downloads nothing. */
ssk_status run_open_source(training_run *run, const char *preset);

#endif
