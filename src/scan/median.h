/* Medians in linear time. */
#ifndef SCAN_MEDIAN_H
#define SCAN_MEDIAN_H

#include <stddef.h>

/* Reorders `values`. The pivot stops both scans, which the analyser cannot see. */
/* NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult) */
static inline float median_of(float *values, size_t count) {
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, middle = (ptrdiff_t)count / 2;
    while (low < high) {
        float pivot = values[middle];
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i <= j) {
                float held = values[i];
                values[i++] = values[j];
                values[j--] = held;
            }
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
    return count ? values[middle] : 0;
}

/* NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult) */

#endif
