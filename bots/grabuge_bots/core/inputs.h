/* An outcome as the network sees it: a row of small whole numbers.

   A row describes the side that moves next and then the side that waits, so "I draw and play on"
   and "the opponents start their turn" teach the same weights. Stored weights depend on it. */
#pragma once
#include "internal.h"

typedef uint8_t Byte;
enum { SHAPE = 22, WINDOW = 8 };

/* Most numbers are one-hot: an array with a single 1, which is in its last place for any larger. */

typedef struct {
    Byte depths[3][RANKS]; /* the piles' cards by rank: on top, second, and third or fourth */
    Byte shape[SHAPE];     /* the steps from a card to the one beneath it, and the heights */
} Tally;

/* One team, with the hand of its seat in question. */
typedef struct {
    Byte flow[RANKS], dug[RANKS], hand[RANKS]; /* in runs from a top; could be dug out; held */
    Tally tally;
    Byte own_shape[SHAPE];                      /* for that seat's piles alone */
    Byte free[RANKS], free_count[14], sizes[4]; /* playable now, or with a lucky card or two */
    Byte way[9], lacking[4][6];        /* the ranks up to the magazine card, and those missing */
    Byte hand_counts[4][5], hidden[6]; /* how near a known hand is to being played out; else its size */
    Byte card[RANKS], unknown, size[7]; /* the magazine */
} Side;

/* Pile cards by rank: third; fifth to eighth; next in a run; under a higher card; on top of the
   seat's own piles; those that come off in rising order; those that could be dug out, with a lucky
   card in each run for the side to move; and the ranks that each centre pile could then reach. */
enum { THIRD, DEEP, IN_RUN, UNDER_HIGHER, OWN_TOP, IN_ORDER, DUG, REACHED, CHANNELS };

typedef struct {
    Byte channels[CHANNELS][RANKS];
    Byte reached[7];
    Byte lacking[4][6]; /* in a run to its card: from the centre, from 3 below, from 6, by digging */
    /* How many ranks the hand must supply for a route, how many would do alone, how common those
       are, and how many would be half of it. */
    Byte needed[4], outs[4], unseen_outs, halves;
    Byte size[10];
} Detail;

typedef struct {
    Side sides[2]; /* the side that moves next, then the one that waits */
    Byte takes[RANKS], takes_twice[RANKS], centre_piles[8];
    Byte unseen[RANKS];                /* how common each rank is among the hidden cards */
    Byte players[4], single, stock[5]; /* the table size, `discard one`, and the stock */
    Byte apart[RANKS], lead[6];        /* the gap between the magazines' cards, and their sizes */
    Byte around[2][12][WINDOW]; /* the inputs by rank again, around each side's magazine card */
    /* Weights of format 1 end here. */
    Detail details[2];
    Byte fine_stock[10], fine_lead[2][5];
    Byte later_hands[3][3]; /* whether the next three seats hold cards */
    Byte details_around[2][CHANNELS][WINDOW];
} Inputs;

enum { INPUTS = sizeof(Inputs), BASIC_INPUTS = offsetof(Inputs, details) };
enum { PADDED = (INPUTS + 63) / 64 * 64 };

/* What some piles add to their side's inputs. */
typedef struct {
    Tally tally;
    Byte channels[OWN_TOP][RANKS], padding[15];
} Counts;

typedef struct {
    _Alignas(32) Counts counts;
    uint16_t from[16]; /* for each rank, those that a run from it could take off in order */
    uint16_t run, rising, shallow;
    uint32_t key; /* in the cache */
} Summary;

/* It starts as zeros. */
typedef struct {
    const Turn *turn;
    int unseen[RANKS]; /* how many cards of each rank are out of sight */
    Hand their_hand;   /* the next seat's, which only a referee knows */
    Summary piles[512]; /* a cache, by a hash of eight cards */
    struct Partners { Summary sum; uint32_t tops[TEAM_PILES], count; } partners[2]; /* each team's last */
    struct { Inputs inputs; Byte padding[64]; uint64_t scene; } rows[3]; /* the last of each kind */
} Encoder;

void encoder_start(Encoder *encoder, const Turn *turn);

/* The inputs of an outcome, then zeros up to PADDED. They last until the next call for its kind. */
const Inputs *encode(Encoder *encoder, const Outcome *outcome);
