/* An outcome as the network sees it: a row of small whole numbers.

   A row describes the side that moves next and then the side that waits, so "I draw and play on"
   and "the opponents start their turn" teach the same weights. Stored weights depend on it. */
#pragma once
#include "internal.h"

typedef uint8_t Byte;
enum { SHAPE = 22, WINDOW = 8 };

typedef struct {
    Byte depths[3][RANKS], shape[SHAPE];
} Tally;

typedef struct {
    Byte flow[RANKS], dug[RANKS], hand[RANKS];
    Tally tally;
    Byte own_shape[SHAPE];
    Byte free[RANKS], free_count[14], sizes[4];
    Byte way[9], lacking[4][6];
    Byte hand_counts[4][5], hidden[6];
    Byte card[RANKS], unknown, size[7];
} Side;

enum { THIRD, DEEP, IN_RUN, UNDER_HIGHER, OWN_TOP, IN_ORDER, DUG, REACHED, CHANNELS };
typedef struct {
    Byte channels[CHANNELS][RANKS];
    Byte reached[7], lacking[4][6];
    Byte needed[4], outs[4], unseen_outs, halves;
    Byte size[10];
} Detail;

typedef struct {
    Side sides[2]; /* the side that moves next, then the one that waits */
    Byte takes[RANKS], takes_twice[RANKS], centre_piles[8];
    Byte unseen[RANKS], players[4], single, stock[5], apart[RANKS], lead[6];
    Byte around[2][12][WINDOW];
    Detail details[2];
    Byte fine_stock[10], fine_lead[2][5], later_hands[3][3];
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
    Counts counts;
    uint16_t from[16]; /* for each rank, those that a run from it could take off in order */
    uint16_t run, rising, shallow;
} Summary;

/* It starts as zeros. */
typedef struct {
    const Turn *turn;
    int unseen[RANKS]; /* how many cards of each rank are out of sight */
    struct { Summary summary; uint32_t key; } piles[512]; /* a cache, by a hash of eight cards */
    struct { Inputs inputs; Byte padding[64]; uint64_t scene; } rows[3]; /* the last of each kind */
} Encoder;

void encoder_start(Encoder *encoder, const Turn *turn);

/* The inputs of an outcome, then zeros up to PADDED. They last until the next call for its kind. */
const Inputs *encode(Encoder *encoder, const Outcome *outcome);
