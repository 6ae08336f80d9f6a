/* Bicubic resampling of a ViT's table of positions, with PyTorch's arithmetic. */
#include "base/memory.h"
#include "net/network.h"

#include <string.h>

static double cubic(double distance, double a) {
    double d = fabs(distance);
    return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : d < 2 ? a * (((d - 5) * d + 8) * d - 4) : 0;
}

/* The share of each of `from` cells in cell `place` of `to`. */
static void axis_weights(double *weights, int place, int to, int from, bool antialiased) {
    double scale = (double)from / to, centre = (place + 0.5) * scale - 0.5, sum = 0;
    memset(weights, 0, sizeof *weights * from);
    for (int tap = (int)floor(centre) - 1; !antialiased && tap <= (int)floor(centre) + 2; tap++)
        weights[MAX(0, MIN(tap, from - 1))] += cubic(tap - centre, -0.75);
    for (int tap = 0; antialiased && tap < from; tap++)
        sum += weights[tap] = cubic((tap - centre) / MAX(scale, 1), -0.5);
    for (int tap = 0; antialiased && tap < from; tap++)
        weights[tap] /= sum;
}

void net_resample_positions(float *to, int to_side, const float *from, int from_side, int width,
                            bool antialiased) {
    double down[SAMPLE_MAX_SIDE], across[SAMPLE_MAX_SIDE];
    memcpy(to, from, sizeof *to * width);
    for (int cell = 0; cell < to_side * to_side; cell++) {
        float *row = memset(to + (size_t)(1 + cell) * width, 0, sizeof *to * width);
        axis_weights(down, cell / to_side, to_side, from_side, antialiased);
        axis_weights(across, cell % to_side, to_side, from_side, antialiased);
        for (int y = 0; y < from_side; y++)
            for (int x = 0; down[y] != 0 && x < from_side; x++)
                for (int c = 0; across[x] != 0 && c < width; c++)
                    row[c] +=
                        (float)(down[y] * across[x]) * from[(size_t)(1 + y * from_side + x) * width + c];
    }
}
