#include "eval/protocol.h"

#include "base/c_locale.h"

const protocol protocols[PROTOCOL_COUNT] = {
    [PROTOCOL_MODELNET] = {.name = "modelnet", .measure = measure_modelnet},
    [PROTOCOL_SHREC17] = {.name = "shrec17", .measure = measure_modelnet, .lists = true},
    [PROTOCOL_MCB] = {.name = "mcb", .measure = measure_modelnet, .lists = true, .halfway = true},
    [PROTOCOL_PSB] = {.name = "psb", .measure = measure_psb, .ignored_class = "-1"},
    [PROTOCOL_MI3DOR] = {.name = "mi3dor", .measure = measure_mi3dor, .photos = true, .rectified = true},
    [PROTOCOL_PHOTOS] = {.name = "photos", .measure = measure_mi3dor, .photos = true},
};

const ssk_measure measure_names[MEASURE_COUNT] = {
    [MEASURE_MAP] = {.key = "map", .name = "mAP, strict"},
    [MEASURE_MAP_PVRNET] = {.key = "map_pvrnet", .name = "mAP, as in PVRNet"},
    [MEASURE_NN] = {.key = "nn", .name = "nearest neighbour"},
    [MEASURE_FT] = {.key = "ft", .name = "first tier"},
    [MEASURE_ST] = {.key = "st", .name = "second tier"},
    [MEASURE_E] = {.key = "e", .name = "E-measure"},
    [MEASURE_F] = {.key = "f", .name = "F-measure"},
    [MEASURE_DCG] = {.key = "dcg", .name = "DCG"},
    [MEASURE_ANMRR] = {.key = "anmrr", .name = "ANMRR"},
    [MEASURE_AUC] = {.key = "auc", .name = "AUC"},
    [MEASURE_LIST_PRECISION] = {.key = "p", .name = "P@N"},
    [MEASURE_LIST_RECALL] = {.key = "r", .name = "R@N"},
    [MEASURE_LIST_F1] = {.key = "f1", .name = "F1@N"},
    [MEASURE_LIST_MAP] = {.key = "map", .name = "mAP@N"},
    [MEASURE_LIST_NDCG] = {.key = "ndcg", .name = "NDCG@N"},
};

ssk_status protocol_find(const char *name, const protocol **found) {
    for (*found = protocols; *found < protocols + PROTOCOL_COUNT; ++*found)
        if (c_strcasecmp(name, (*found)->name) == 0)
            return SSK_OK;
    return FAIL(SSK_INVALID,
                "the protocol is one of modelnet, shrec17, mcb, psb, mi3dor and photos, not '%s'", name);
}
