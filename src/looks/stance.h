/* Which way is up, and where to look from. */
#ifndef LOOKS_STANCE_H
#define LOOKS_STANCE_H

#include "looks/constants.h"
#include "looks/cues.h"
#include "looks/studio.h"

enum { MOST_STANCES = MOST_FRAMES * STANCES_A_FRAME, JUDGE_WIDTH = 128, JUDGE_NARROW = 64 };

/* A perceptron of three layers, whose output is the logarithm of a stance's odds. */
typedef struct {
    constants installed;
    const float *first, *first_bias;   /* [JUDGE_WIDTH][CUE_COUNT] */
    const float *second, *second_bias; /* [JUDGE_NARROW][JUDGE_WIDTH] */
    const float *last;                 /* [JUDGE_NARROW] */
} stance_judge;

/* `judge->installed` needs constants_free() even after a failure. */
ssk_status stance_judge_load(stance_judge *judge);

typedef struct {
    int count;
    stance stances[MOST_STANCES];
    float cues[MOST_STANCES][CUE_COUNT];
} stance_list;

void stances_list(const surface_survey *survey, stance_list *list);

/* The first is from the front of the likeliest stance. The second is from behind: of the same stance if its
 * up is nearly sure, and else of the likeliest that has another up. */
void stances_choose_views(const stance_list *list, const stance_judge *judge, viewpoint views[2]);

#endif
