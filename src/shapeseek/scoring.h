/* Scoring a model, or descriptors, on a labelled set. */
#ifndef SHAPESEEK_SCORING_H
#define SHAPESEEK_SCORING_H

#include "models.h"

typedef struct {
    size_t shapes, queries, classes;
    double map;        /* strict: query excluded, whole list, no interpolation */
    double map_pvrnet; /* query included, list cut at 1,000, interpolated */
    double nn, ft, st; /* nearest neighbour, first tier, second tier */
    uint64_t reserved[4];
} ssk_scores;

/* Scores `count` descriptors of `width` floats with their class numbers, which start at 0. */
SSK_API ssk_status ssk_score_descriptors(const float *descriptors, const int *labels, size_t count, int width,
                                         const ssk_options *options, ssk_scores *scores);

/* All zeros but `data` gives the defaults. */
typedef struct {
    const char *data;     /* its test split is scored, or all of it where there is no split */
    const char *photos;   /* labelled photos, whose test split then gives the queries; or NULL */
    const char *protocol; /* "modelnet", "shrec17", "mcb", "psb", "mi3dor" or "photos"; NULL: the layout's */
    const char *lists;    /* a folder for the result lists of "shrec17" or "mcb"; or NULL */
    int rerank;
    int details;   /* also gather ssk_details, which describes some shapes again */
    uint64_t seed; /* of their samples and their map */
    uint64_t reserved[8];
} ssk_evaluation;

enum { SSK_MOST_MEASURES = 16, SSK_MOST_LOSSES = 8, SSK_CURVE_POINTS = 128, SSK_EXAMPLES = 4, SSK_SHOWN = 6 };

typedef struct {
    const char *key, *name; /* for programs; for people */
    double value;           /* over all queries */
    double macro, mean;     /* over the classes, and halfway to that; NaN where the protocol has none */
    uint64_t reserved[2];
} ssk_measure;

typedef struct {
    char *name;
    int label; /* rises from class to class */
    size_t queries, shapes;
    double values[SSK_MOST_MEASURES]; /* in the order of the report's measures; NaN where undefined */
    uint64_t reserved[2];
} ssk_class_scores;

typedef struct {
    char name[32]; /* of a term of the loss */
    size_t count;  /* 0 where the model has no such curve */
    double x[SSK_CURVE_POINTS], y[SSK_CURVE_POINTS];
} ssk_curve;

typedef struct {
    float x, y; /* from 0 to 1 */
    int label, is_photo;
} ssk_place;

typedef struct {
    char *path;
    int label;
    double score; /* for a query, its average precision */
    uint64_t reserved[2];
} ssk_shown;

typedef struct {
    ssk_shown query, results[SSK_SHOWN];
    size_t count;
} ssk_example;

typedef struct {
    ssk_example items[SSK_EXAMPLES]; /* no two of one class */
    size_t count;
} ssk_examples;

typedef struct {
    ssk_curve precision;           /* interpolated, by recall */
    ssk_curve by_views, by_points; /* strict mAP among `sampled_shapes`, by how many are kept */
    size_t sampled_shapes;
    ssk_curve losses[SSK_MOST_LOSSES]; /* by training step */
    size_t loss_count;
    ssk_place *places; /* a t-SNE map of a sample */
    size_t place_count;
    ssk_examples best, worst;
    ssk_options reading; /* to draw the set's shapes upright with */
    uint64_t reserved[8];
} ssk_details;

typedef struct {
    const char *protocol;
    size_t shapes, queries, class_count;
    size_t classes_left_out; /* those with only photos or only shapes */
    size_t list_length;      /* where result lists have one length, for want of predicted classes; else 0 */
    size_t measure_count;
    ssk_measure measures[SSK_MOST_MEASURES]; /* the first is strict mAP */
    ssk_class_scores *classes;
    ssk_details *details; /* NULL unless asked for */
    uint64_t reserved[8];
} ssk_report;

SSK_API ssk_status ssk_evaluate(ssk_model *model, const ssk_evaluation *evaluation, ssk_report *report);
SSK_API void ssk_report_free(ssk_report *report);

#endif
