/* learned/network.py in C, in whole numbers, which give exactly the same values.

   One outcome differs from the last in a few inputs, so the first layer is only updated. */
#pragma once
#include "inputs.h"

enum { STEPS = 1024 };

/* FIRST and SECOND, the sizes of the hidden layers, are given to the compiler. */
typedef struct {
    int16_t weights1[INPUTS][FIRST], biases1[FIRST];
    int16_t weights2[SECOND][FIRST], biases2[SECOND], weights3[SECOND], biases3;
} Network;

typedef struct {
    Byte inputs[PADDED];
    int16_t sums[FIRST]; /* which must end within 32 of 0, as a trained network's do by far */
    int noise;           /* the sum over the changes of the inputs, each times its random weight */
} Layer;

static void start_layer(Layer *layer, const Network *network) {
    *layer = (Layer){0};
    memcpy(layer->sums, network->biases1, sizeof layer->sums);
}

typedef int16_t Shorts __attribute__((vector_size(32), aligned(2), may_alias));
enum { VECTORS = FIRST * sizeof(int16_t) / sizeof(Shorts) };

static void update(Layer *layer, const Network *network, const Byte *inputs, const int8_t *noise) {
    int16_t columns[INPUTS], changes[INPUTS];
    Byte differs[PADDED];
    int n = 0;
    for (int i = 0; i < PADDED; i++) differs[i] = inputs[i] != layer->inputs[i];
    for (int start = 0; start < PADDED; start += 64) {
        uint64_t bits = 0, eight;
        for (int i = 0; i < 64; i += 8) {
            memcpy(&eight, differs + start + i, 8);
            bits |= eight * 0x0102040810204080 >> 56 << i;
        }
        for (; bits; bits &= bits - 1) columns[n++] = start + __builtin_ctzll(bits);
    }
    for (int i = 0; i < n; i++) {
        changes[i] = inputs[columns[i]] - layer->inputs[columns[i]];
        layer->noise += changes[i] * noise[columns[i]];
    }
    memcpy(layer->inputs, inputs, PADDED);
    Shorts sums[VECTORS], *stored = (Shorts *)layer->sums; /* The copy stays in registers. */
    for (int j = 0; j < VECTORS; j++) sums[j] = stored[j];
    for (int i = 0; i < n; i++) {
        const Shorts *weights = (const Shorts *)network->weights1[columns[i]];
        for (int j = 0; j < VECTORS; j++) sums[j] += weights[j] * changes[i];
    }
    for (int j = 0; j < VECTORS; j++) stored[j] = sums[j];
}

/* How many magazine cards the side to move will gain. */
static double gain(const Layer *layer, const Network *network) {
    int16_t hidden[FIRST];
    for (int i = 0; i < FIRST; i++) hidden[i] = MAX(layer->sums[i], 0);
    int64_t total = (int64_t)network->biases3 * STEPS * STEPS;
    for (int unit = 0; unit < SECOND; unit++) {
        int32_t sum = network->biases2[unit] * STEPS;
        for (int i = 0; i < FIRST; i++) sum += hidden[i] * network->weights2[unit][i];
        total += (int64_t)MAX(sum, 0) * network->weights3[unit];
    }
    return total / ((double)STEPS * STEPS * STEPS);
}
