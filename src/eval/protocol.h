/* The benchmarks' ways of scoring, and the names of their measures. */
#ifndef EVAL_PROTOCOL_H
#define EVAL_PROTOCOL_H

#include "eval/measures.h"
#include "shapeseek/scoring.h"

typedef struct {
    const char *name;
    void (*measure)(const ranked_query *ranked, double *values);
    bool photos;               /* the queries are photos, and F and AUC are pooled */
    bool rectified;            /* a descriptor's negative entries count as 0 */
    bool lists;                /* result lists are cut and judged, with micro and macro averages */
    bool halfway;              /* and with the mean of the two */
    const char *ignored_class; /* whose shapes are no queries */
} protocol;

typedef enum {
    PROTOCOL_MODELNET,
    PROTOCOL_SHREC17,
    PROTOCOL_MCB,
    PROTOCOL_PSB,
    PROTOCOL_MI3DOR,
    PROTOCOL_PHOTOS,
    PROTOCOL_COUNT
} protocol_id;

extern const protocol protocols[PROTOCOL_COUNT];
extern const ssk_measure measure_names[MEASURE_COUNT];

ssk_status protocol_find(const char *name, const protocol **found);

#endif
