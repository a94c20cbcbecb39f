/* Ranks, hands and piles as small numbers, and quick estimates of how far a team can build. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Suits never matter, so a card is its rank: 0 for the ace, up to 12 for the king. */
enum { ACE = 0, KING = 12, RANKS = 13, NO_RANK = -1, HAND_SIZE = 5, MOST_CARDS = 255 };

#define RANK_NAMES "A23456789TJQK"

/* ---- A set of ranks: bit 0 is the ace ---- */

typedef uint32_t Ranks;
enum { ALL_RANKS = (1 << RANKS) - 1 };

/* Run the statement that follows for each rank of a set, from the lowest. */
#define EACH_RANK(rank, set) \
    for (int rest_##rank = (int)(set), rank; \
         rest_##rank && (rank = __builtin_ctz(rest_##rank), 1); rest_##rank &= rest_##rank - 1)

static inline int rank_count(Ranks set) { return __builtin_popcount(set); }
static inline int highest_rank(Ranks set) { return set ? 31 - __builtin_clz(set) : NO_RANK; }

/* ---- A hand: four bits for the count of each rank, so hands add and subtract ---- */

typedef uint64_t Hand;

static inline Hand hand_of(int rank) { return (Hand)1 << 4 * rank; }
static inline int hand_copies(Hand hand, int rank) { return hand >> 4 * rank & 15; }
static inline int hand_size(Hand hand) { return (int)(hand * 0x1111111111111111 >> 60); }

static inline Ranks hand_ranks(Hand hand) {
    hand = (hand | hand >> 1 | hand >> 2) & 0x1111111111111;
    hand = (hand | hand >> 3) & 0x0303030303030303;
    hand = (hand | hand >> 6) & 0x000F000F000F000F;
    return (Ranks)(hand * 0x0001001001001000 >> 48);
}

/* ---- The centre ---- */

typedef struct {
    uint8_t tops[16]; /* how many of its piles show each rank */
    Ranks takes;      /* the ranks that can be played now */
} Centre;

/* Play a card that the centre takes. A king's pile leaves it: that is 13 cards for the stock. */
static inline void centre_build(Centre *centre, int rank) {
    if (rank != ACE && !--centre->tops[rank - 1]) centre->takes &= ~(1u << rank);
    if (rank != KING) centre->tops[rank]++, centre->takes |= 2u << rank;
}

/* ---- Piles ---- */

/* Every card of a pile, from the bottom to the top. */
typedef struct {
    uint8_t size, ranks[MOST_CARDS];
} Cards;

/* What a judge needs to know of a table pile. All zeros is an empty one. */
typedef struct {
    uint64_t distinct; /* each rank where digging first meets it: four bits of rank + 1, top lowest */
    uint32_t top;      /* the top eight cards, in the same way. Read them with pile_card */
    uint16_t height;
    uint16_t disorder; /* the sum of `misfit` over each card and the one beneath it */
} Pile;

/* The card that lies under `depth` others, which is at most 7, or NO_RANK. */
static inline int pile_card(Pile pile, int depth) { return (int)(pile.top >> 4 * depth & 15) - 1; }

/* How badly a card lies on another, or on NO_RANK: 0 for a run, up to 10 if it buries a near one. */
static inline int misfit(int card, int under) {
    static const uint8_t BY_GAP[] = {9, 9, 9, 9, 9, 9, 9, 9, 9, 10, 10, 10, 2,
                                     0, 4, 5, 6, 7, 7, 7, 7, 7, 7,  7,  7};
    return under == NO_RANK ? 3 : BY_GAP[under - card + KING];
}

/* The pile with one more card on top. */
static inline Pile pile_with(Pile pile, int rank) {
    const uint64_t ones = 0x1111111111111111, card = (uint64_t)rank + 1;
    uint64_t differs = pile.distinct ^ card * ones, same = (differs - ones) & ~differs & 8 * ones;
    uint64_t above = ((same & -same) >> 3) - 1; /* the ranks above its old place, or all */
    pile.distinct = (pile.distinct & ~above << 4) | (pile.distinct & above) << 4 | card;
    if (pile.height++) pile.disorder += misfit(rank, pile_card(pile, 0));
    pile.top = pile.top << 4 | (uint32_t)card;
    return pile;
}

static inline Pile pile_of(const Cards *cards) {
    Pile pile = {0, 0, 0, 0};
    for (int i = 0; i < cards->size; i++) pile = pile_with(pile, cards->ranks[i]);
    return pile;
}

/* ---- Estimates ---- */

/* The ranks that must be played before `card`, from the nearest that the centre `takes`. */
static inline Ranks way_to(int card, Ranks takes) {
    return (1u << card) - (1u << highest_rank((takes & ((2u << card) - 1)) | 1));
}

/* The ranks that the centre could be brought to take, by playing ranks that are `held`.
   The carry of one addition follows every run at once. */
static inline Ranks playable(Ranks takes, Ranks held) {
    return (((held + (takes & held)) ^ held) | takes) & ALL_RANKS;
}

/* `held`, with every rank that shows on the piles or could be uncovered there. It lets a card, or
   a centre pile, serve twice. So it may overstate, and never understates. */
static inline Ranks dig(Ranks takes, Ranks held, const Pile *piles, int pile_count) {
    uint64_t left[16];
    held <<= 1; /* Bit 0 now stands for "no card", as in a Pile. */
    for (int i = 0; i < pile_count; i++) held |= 1u << ((left[i] = piles[i].distinct) & 15);
    for (Ranks before = 0, open; (open = playable(takes, held >> 1) << 1) != before; before = open)
        for (int i = 0; i < pile_count; i++)
            while (open >> (left[i] & 15) & 1) held |= 1u << ((left[i] >>= 4) & 15);
    return held >> 1;
}
