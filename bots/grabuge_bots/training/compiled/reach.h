/* Cards as numbers, and search/reach.py in C. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { RANKS = 13, KING = 12, UNKNOWN = 13, ALL_RANKS = (1 << RANKS) - 1, HAND_SIZE = 5 };
enum { TEAM_PILES = 16, MOST_CARDS = 208 };

typedef uint32_t Ranks; /* a set of ranks, ace lowest */
typedef uint64_t Hand;  /* four bits for the count of each rank */
typedef uint64_t Pile;  /* the top 16 cards, top lowest: four bits for each, holding rank + 1 */

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define EACH_RANK(rank, set) \
    for (Ranks rest_ = (set), rank; rest_ && (rank = __builtin_ctz(rest_), 1); rest_ &= rest_ - 1)

static const char NAMES[] = "A23456789TJQK";
static const uint8_t RANK_OF[128] = {
    ['2'] = 1, 2, 3, 4, 5, 6, 7, 8, ['T'] = 9, ['J'] = 10, ['Q'] = 11, ['K'] = 12};

static inline int rank_of(char card) { return RANK_OF[(int)card]; }
static inline int count(Ranks set) { return __builtin_popcount(set); }
static inline int bit_length(uint64_t bits) { return bits ? 64 - __builtin_clzll(bits) : 0; }
static inline Hand one(int rank) { return (Hand)1 << 4 * rank; }
static inline int copies(Hand hand, int rank) { return hand >> 4 * rank & 15; }
static inline int hand_size(Hand hand) { return hand * 0x1111111111111111 >> 60; }
static inline int height(Pile pile) { return (bit_length(pile) + 3) / 4; }
static inline int top(Pile pile) { return (int)(pile & 15) - 1; } /* -1 if it is empty */
static inline Ranks top_bit(Pile pile) { return 1u << (pile & 15) >> 1; }

static inline Ranks ranks(Hand hand) {
    Ranks set = 0;
    for (; hand; hand &= hand - 1) set |= 1u << __builtin_ctzll(hand) / 4;
    return set;
}

static inline Ranks way_to(int card, Ranks takes) {
    return (1u << card) - (1u << (bit_length(takes & ((2u << card) - 1)) - 1));
}

static inline Ranks playable(Ranks takes, Ranks held) {
    return (((held + (takes & held)) ^ held) | takes) & ALL_RANKS;
}

static Ranks dig(Ranks takes, Ranks held, const Pile *piles, int pile_count) {
    Pile left[TEAM_PILES];
    for (int i = 0; i < pile_count; i++) held |= top_bit(left[i] = piles[i]);
    for (Ranks before = 0, free; (free = playable(takes, held)) != before; before = free)
        for (int i = 0; i < pile_count; i++)
            while (top_bit(left[i]) & free) held |= top_bit(left[i] >>= 4);
    return held;
}

/* The finalizer of SplitMix64: a hash, and a random number when given a counter. */
static inline uint64_t mix(uint64_t x) {
    x += 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}
