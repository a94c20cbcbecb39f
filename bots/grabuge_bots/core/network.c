/* The value network, and the judge that it makes. */
#include "network.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

Evaluator *evaluator_new(const int16_t *numbers, size_t count, double impatience, bool narrow) {
    if (count < 3) return NULL;
    int inputs = numbers[0], first = numbers[1], second = numbers[2];
    if (inputs < 1 || inputs > MOST_INPUTS || MIN(first, second) < 1 ||
        MAX(first, second) > MOST_UNITS ||
        (count -= 3) != (size_t)((inputs + 1) * first + (first + 1) * second + second + 1))
        return NULL;
    Evaluator *self = aligned_alloc(64, (sizeof *self + count * sizeof *numbers + 63) / 64 * 64);
    if (!self) return NULL;
    memset(self, 0, sizeof *self);
    const int16_t *weights1 = memcpy(self->numbers, numbers + 3, count * sizeof *numbers);
    const int16_t *biases1 = weights1 + inputs * first, *weights2 = biases1 + first;
    self->biases2 = weights2 + first * second, self->weights3 = self->biases2 + second;
    self->inputs = inputs, self->first = first, self->second = second;
    self->impatience = impatience, self->narrow = narrow && first <= FIRST && second <= SECOND;
    for (int kind = 0; kind < 3; kind++)
        for (int i = 0; i < first; i++) {
            self->layers[kind].wide[i] = biases1[i];
            if (self->narrow) self->layers[kind].narrow[i] = biases1[i];
        }
    if (!self->narrow) return self;
    for (int i = 0; i < inputs; i++)
        memcpy(self->weights1[i], weights1 + i * first, first * sizeof *numbers);
    for (int i = 0; i < first; i++)
        for (int unit = 0; unit < second; unit++) self->weights2[unit][i] = weights2[i * second + unit];
    return self;
}

void evaluator_free(Evaluator *evaluator) { free(evaluator); }

/* A bit for each of 64 bytes that differ. This is the only code for particular processors. */
static inline uint64_t differing(const Byte *a, const Byte *b) {
    uint64_t same = 0;
#if defined __AVX2__
    for (int i = 0; i < 64; i += 32) {
        __m256i equal = _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(a + i)),
                                          _mm256_loadu_si256((const void *)(b + i)));
        same |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << i;
    }
#else
    Byte equal[64];
    for (int i = 0; i < 64; i++) equal[i] = a[i] == b[i];
    for (int i = 0; i < 64; i += 8) {
        uint64_t eight;
        memcpy(&eight, equal + i, 8);
        same |= eight * 0x0102040810204080 >> 56 << i;
    }
#endif
    return ~same;
}

typedef struct {
    int16_t columns[MOST_INPUTS + 8], changes[MOST_INPUTS];
    int count;
} Changes;

static void find_changes(struct Layer *layer, const Byte *inputs, int size, Changes *out) {
    int n = 0;
    for (int start = 0; start < size; start += 64) {
        uint64_t bits = differing(inputs + start, layer->inputs + start);
        int16_t *column = out->columns + n;
        n += __builtin_popcountll(bits);
        do /* Eight at a time, needed or not: a loop of the right length is often mispredicted. */
            for (int i = 0; i < 8; i++, bits &= bits - 1)
                *column++ = start + __builtin_ctzll(bits | (uint64_t)1 << 63);
        while (bits);
    }
    while (n && out->columns[n - 1] >= size) n--;
    for (int i = 0; i < n; i++) {
        int column = out->columns[i];
        out->changes[i] = inputs[column] - layer->inputs[column];
        layer->inputs[column] = inputs[column];
    }
    out->count = n;
}

typedef uint16_t Shorts __attribute__((vector_size(32), may_alias));
enum { VECTORS = FIRST * sizeof(int16_t) / sizeof(Shorts) };

static double narrow_gain(const Evaluator *self, struct Layer *layer, const Changes *changes) {
    Shorts sums[VECTORS], *stored = (Shorts *)layer->narrow; /* The copy stays in registers. */
    for (int j = 0; j < VECTORS; j++) sums[j] = stored[j];
    for (int i = 0; i < changes->count; i++) {
        const Shorts *weights = (const Shorts *)self->weights1[changes->columns[i]];
        for (int j = 0; j < VECTORS; j++) sums[j] += weights[j] * (uint16_t)changes->changes[i];
    }
    for (int j = 0; j < VECTORS; j++) stored[j] = sums[j];
    int16_t hidden[FIRST];
    for (int i = 0; i < FIRST; i++) hidden[i] = MAX(layer->narrow[i], 0);
    int64_t total = 0;
    for (int unit = 0; unit < self->second; unit++) {
        int32_t sum = self->biases2[unit] * STEPS;
        for (int i = 0; i < FIRST; i++) sum += hidden[i] * self->weights2[unit][i];
        total += (int64_t)MAX(sum, 0) * self->weights3[unit];
    }
    return (double)total;
}

/* The same for any sizes and any weights. */
static double wide_gain(const Evaluator *self, struct Layer *layer, const Changes *changes) {
    int first = self->first, second = self->second;
    int32_t *restrict wide = layer->wide;
    for (int i = 0; i < changes->count; i++) {
        const int16_t *weights = self->numbers + changes->columns[i] * first;
        for (int j = 0; j < first; j++) wide[j] += weights[j] * changes->changes[i];
    }
    const int16_t *weights = self->numbers + (self->inputs + 1) * first;
    double sums[MOST_UNITS], total = 0;
    for (int unit = 0; unit < second; unit++) sums[unit] = self->biases2[unit] * STEPS;
    for (int i = 0; i < first; i++, weights += second)
        if (wide[i] > 0)
            for (int unit = 0; unit < second; unit++) sums[unit] += (double)wide[i] * weights[unit];
    for (int unit = 0; unit < second; unit++) total += MAX(sums[unit], 0) * self->weights3[unit];
    return total;
}

double network_gain(Evaluator *self, int kind, const Inputs *inputs) {
    struct Layer *layer = &self->layers[kind];
    Changes changes;
    find_changes(layer, (const Byte *)inputs, self->inputs, &changes);
    double total = self->narrow ? narrow_gain(self, layer, &changes) : wide_gain(self, layer, &changes);
    return total / ((double)STEPS * STEPS * STEPS) + self->weights3[self->second] / (double)STEPS;
}

bool network_judge(void *context, const Turn *turn, const Outcome *outcomes, int count,
                   double *values) {
    Evaluator *self = context;
    if (self->inputs != INPUTS && self->inputs != BASIC_INPUTS) return false;
    if (!turn->judged) encoder_start(&self->encoder, turn);
    for (int i = 0; i < count; i++) {
        int kind = outcomes[i].kind, lead = lead_after(turn, kind);
        double gain = network_gain(self, kind, encode(&self->encoder, &outcomes[i]));
        values[i] = kind == OUTCOME_END ? lead - gain : lead + gain + self->impatience;
    }
    return true;
}
