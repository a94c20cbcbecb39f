/* The referee's shuffle: Fisher-Yates, on the SHAKE-256 (FIPS 202) of "SEED LABEL". */
#include "internal.h"

enum { RATE = 136, ROUNDS = 24 };

static inline uint64_t rotate(uint64_t lane, int by) { return lane << by | lane >> (-by & 63); }

/* Keccak-f[1600]. Lane (x, y) is at x + 5y. The loops are unrolled to keep lanes in registers. */
static void permute(uint64_t *state) {
    static const uint8_t ROTATIONS[25] = {0,  1,  62, 28, 27, 36, 44, 6,  55, 20, 3,  10, 43,
                                          25, 39, 41, 45, 15, 21, 8,  18, 2,  61, 56, 14};
    uint64_t lanes[25], columns[5], moved[25];
    uint8_t lfsr = 1; /* makes the round constants */
    memcpy(lanes, state, sizeof lanes);
    for (int round = 0; round < ROUNDS; round++) {
#pragma GCC unroll 5
        for (int x = 0; x < 5; x++)
            columns[x] = lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20];
#pragma GCC unroll 25
        for (int i = 0; i < 25; i++) {
            int x = i % 5, y = i / 5;
            uint64_t lane = lanes[i] ^ columns[(x + 4) % 5] ^ rotate(columns[(x + 1) % 5], 1);
            moved[y + (2 * x + 3 * y) % 5 * 5] = rotate(lane, ROTATIONS[i]);
        }
#pragma GCC unroll 25
        for (int i = 0; i < 25; i++)
            lanes[i] = moved[i] ^ (~moved[i / 5 * 5 + (i + 1) % 5] & moved[i / 5 * 5 + (i + 2) % 5]);
#pragma GCC unroll 7
        for (int bit = 0; bit < 7; bit++) {
            lanes[0] ^= (uint64_t)(lfsr & 1) << ((1 << bit) - 1);
            lfsr = (uint8_t)(lfsr << 1 ^ (lfsr >> 7) * 0x71);
        }
    }
    memcpy(state, lanes, sizeof lanes);
}

static void add_byte(Seed *seed, int place, uint8_t byte) {
    seed->lanes[place / 8] ^= (uint64_t)byte << place % 8 * 8;
}

static void absorb(Seed *seed, const char *text) {
    for (; *text; text++) {
        add_byte(seed, seed->used++, (uint8_t)*text);
        if (seed->used == RATE) permute(seed->lanes), seed->used = 0;
    }
}

void seed_set(Seed *seed, const char *text) {
    *seed = (Seed){0};
    absorb(seed, text), absorb(seed, " ");
}

/* Each permutation of the result gives the next RATE bytes of the hash. */
static Seed stream_of(const Seed *seed, const char *label) {
    Seed stream = *seed;
    absorb(&stream, label);
    add_byte(&stream, stream.used, 0x1F), add_byte(&stream, RATE - 1, 0x80);
    return stream;
}

uint64_t seed_derive(const Seed *seed, const char *label) {
    Seed stream = stream_of(seed, label);
    permute(stream.lanes);
    return stream.lanes[0];
}

void shuffle(uint8_t *cards, int size, int take, const Seed *seed, const char *label) {
    Seed stream = stream_of(seed, label);
    for (int i = 0; i < take; i++) {
        int word = i % (RATE / 4);
        if (!word) permute(stream.lanes);
        int other = i + (uint32_t)(stream.lanes[word / 2] >> word % 2 * 32) % (uint32_t)(size - i);
        uint8_t card = cards[other];
        cards[other] = cards[i], cards[i] = card;
    }
}
