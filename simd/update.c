/* Optimiser steps, each in one pass over memory, with PyTorch's arithmetic. */
#include "vector.h"

#include <limits.h>

static void sgd(float *weight, float *gradient, float *velocity, size_t count, const simd_update *update) {
    REQUIRE(count <= INT_MAX);
    vf rate = v_set(-update->rate), decay = v_set(update->decay), momentum = v_set(update->momentum);
    EACH_VECTOR(i, left, (int)count) {
        vf w = v_load(weight + i, left), g = v_fma(decay, w, v_load(gradient + i, left));
        vf v = v_fma(momentum, v_load(velocity + i, left), g);
        v_store(velocity + i, v, left);
        v_store(weight + i, v_fma(rate, update->nesterov ? v_fma(momentum, v, g) : v, w), left);
        v_store(gradient + i, v_zero(), left);
    }
}

static void adamw(float *weight, float *gradient, float *first, float *second, size_t count,
                  const simd_update *update) {
    REQUIRE(count <= INT_MAX && update->first_bias > 0 && update->second_bias > 0);
    vf keep = v_set(1 - update->rate * update->decay), rate = v_set(-update->rate / update->first_bias);
    vf first_share = v_set(1 - update->momentum), second_share = v_set(1 - update->beta2);
    vf unbias = v_set(1 / sqrtf(update->second_bias));
    EACH_VECTOR(i, left, (int)count) {
        vf g = v_load(gradient + i, left), m = v_load(first + i, left), v = v_load(second + i, left);
        m = v_fma(first_share, v_sub(g, m), m);
        v = v_fma(second_share, v_sub(v_mul(g, g), v), v);
        vf direction = v_div(m, v_fma(v_sqrt(v), unbias, v_set(1e-8F)));
        v_store(first + i, m, left);
        v_store(second + i, v, left);
        v_store(weight + i, v_fma(rate, direction, v_mul(keep, v_load(weight + i, left))), left);
        v_store(gradient + i, v_zero(), left);
    }
}

REGISTER(update) {
    kernels->sgd = sgd;
    kernels->adamw = adamw;
}
