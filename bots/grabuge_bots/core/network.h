/* A value network: two hidden layers, which say how many magazine cards the side to move will gain.

   Inputs and weights are whole numbers, so every sum is exact and each machine plays the same
   games. One outcome differs from the last in a few inputs, so the first layer is only updated. */
#pragma once
#include "inputs.h"

/* The judge of `expert` and `master`. Its context is an Evaluator: a network, and its last sums.
   Give each thread its own. */
typedef struct Evaluator Evaluator;

Judge network_judge;

/* `numbers` are the count of inputs, the sizes of the two hidden layers, then each layer's weights
   (by input) and biases, in 1024ths. `impatience` is what playing on is worth beyond the network's
   value. `narrow` asks for faster, 16-bit sums, and promises that the first layer stays within
   32 of 0. Returns NULL if the numbers are no network, or if there is no memory. */
Evaluator *evaluator_new(const int16_t *numbers, size_t count, double impatience, bool narrow);
void evaluator_free(Evaluator *evaluator);

enum { STEPS = 1024 };                   /* A weight counts in 1024ths. */
enum { FIRST = 128, SECOND = 32 };       /* A narrow network is padded with zeros to these sizes. */
enum { MOST_UNITS = 1024 };              /* in a hidden layer of any network */
enum { MOST_INPUTS = 1472 };             /* The network of chance.h has more than a bot's. */

struct Evaluator {
    _Alignas(64) int16_t weights1[MOST_INPUTS][FIRST], weights2[SECOND][FIRST];
    /* The last row of each kind of outcome, and its sums in the first layer. */
    struct Layer {
        _Alignas(64) Byte inputs[MOST_INPUTS];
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

/* The network's output for the inputs of an outcome of this kind. They are read 64 at a time. */
double network_gain(Evaluator *evaluator, int kind, const Inputs *inputs);

/* How many fewer magazine cards the team has than the other, after an outcome of this kind. */
static inline int lead_after(const Turn *turn, int kind) {
    return turn->their_size - turn->size + (kind == OUTCOME_MAGAZINE);
}
