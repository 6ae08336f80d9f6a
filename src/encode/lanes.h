/* An encoder's lanes, for a caller that has threads of its own. Each of them encodes one input at a time. */
#ifndef ENCODE_LANES_H
#define ENCODE_LANES_H

#include "base/budget.h"
#include "base/options.h"
#include "encode/encoder.h"

/* Those of the program for shapes, or for photos. */
typedef struct {
    const describer *program; /* made when the first input needs it */
    budget spare;
    bool is_taken[MAX_THREADS];
} lane_set;

typedef struct encoder_lanes {
    ssk_model *encoder;
    lane_set sets[2];
    pthread_mutex_t lock;
    pthread_cond_t returned;
} encoder_lanes;

/* Until they are closed, by the same thread, the encoder runs no other batch. */
void encoder_lanes_open(encoder_lanes *lanes, ssk_model *encoder);
void encoder_lanes_close(encoder_lanes *lanes);

/* Waits if the memory limit allows fewer lanes than there are threads. `reading` must keep as much in every
 * call. */
ssk_status encoder_lane_take(encoder_lanes *lanes, bool photos, const ssk_options *reading, int *lane);
void encoder_lane_return(encoder_lanes *lanes, bool photos, int lane);

#endif
