#include "encode/lanes.h"

void encoder_lanes_open(encoder_lanes *lanes, ssk_model *encoder) {
    *lanes = (encoder_lanes){
        .encoder = encoder, .lock = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&encoder->batches.lock);
}

void encoder_lanes_close(encoder_lanes *lanes) { pthread_mutex_unlock(&lanes->encoder->batches.lock); }

static ssk_status make_program(encoder_lanes *lanes, bool photos, const ssk_options *reading) {
    lane_set *set = &lanes->sets[photos];
    TRY(encoder_program(lanes->encoder, &lanes->encoder->batches, photos, reading, &set->program));
    set->spare = (budget)BUDGET_OF(set->program->spare_bytes);
    return SSK_OK;
}

static bool find_free(const lane_set *set, int *lane) {
    for (*lane = 0; *lane < set->program->lanes; ++*lane)
        if (!set->is_taken[*lane])
            return true;
    return false;
}

ssk_status encoder_lane_take(encoder_lanes *lanes, bool photos, const ssk_options *reading, int *lane) {
    lane_set *set = &lanes->sets[photos];
    pthread_mutex_lock(&lanes->lock);
    ssk_status status = set->program ? SSK_OK : make_program(lanes, photos, reading);
    while (status == SSK_OK && !find_free(set, lane))
        pthread_cond_wait(&lanes->returned, &lanes->lock);
    if (status == SSK_OK)
        set->is_taken[*lane] = true;
    pthread_mutex_unlock(&lanes->lock);
    return status;
}

void encoder_lane_return(encoder_lanes *lanes, bool photos, int lane) {
    pthread_mutex_lock(&lanes->lock);
    lanes->sets[photos].is_taken[lane] = false;
    pthread_mutex_unlock(&lanes->lock);
    pthread_cond_broadcast(&lanes->returned);
}
