/* A value network: two hidden layers, which say how many magazine cards the side to move will gain.

   Inputs and weights are whole numbers, so every sum is exact and each machine plays the same
   games. One outcome differs from the last in a few inputs, so the first layer is only updated. */
#pragma once
#include "inputs.h"

enum { STEPS = 1024 };                   /* A weight counts in 1024ths. */
enum { FIRST = 128, SECOND = 32 };       /* A narrow network is padded with zeros to these sizes. */
enum { MOST_UNITS = 1024 };              /* in a hidden layer of any network */

struct Evaluator {
    _Alignas(64) int16_t weights1[INPUTS][FIRST], weights2[SECOND][FIRST];
    /* The last row of each kind of outcome, and its sums in the first layer. */
    struct Layer {
        _Alignas(64) Byte inputs[PADDED];
        int16_t narrow[FIRST];
        int32_t wide[MOST_UNITS];
    } layers[3];
    Encoder encoder;
    double impatience;
    bool narrow;
    int inputs, first, second;
    const int16_t *biases2, *weights3; /* in `numbers` */
    int16_t numbers[];                 /* from the first weight on */
};

/* The network's output for the inputs of an outcome of this kind. */
double network_gain(Evaluator *evaluator, int kind, const Inputs *inputs);

/* How many fewer magazine cards the team has than the other, after an outcome of this kind. */
static inline int lead_after(const Turn *turn, int kind) {
    return turn->their_size - turn->size + (kind == OUTCOME_MAGAZINE);
}
