/* The chance of winning, estimated from every card that anyone has seen.

   A short search plays the mover's cards up to the next hidden one, and a network values where it
   stops. luck.c compares such estimates, and bots/grabuge_trainer/luck trains the network. */
#pragma once
#include "network.h"

/* How many unseen cards of each rank some shuffles have left. */
typedef struct {
    uint8_t copies[RANKS], size;
} Pool;

/* The cards of one hand that nobody has seen: the pool that each comes from. */
typedef struct {
    int size;
    const Pool *pools[HAND_SIZE];
} Unseen;

/* How a team has played in this game, which tells something of how well it will. */
typedef struct {
    int turns, hands, kept;          /* `kept` counts the cards with which it ended its turns */
    int chances[2], chances_lost[2]; /* requests with a line to each of the GOALS */
} Habits;

/* The search looks for a line to the magazine card, and for one that empties the hand. */
enum { GOALS = 2, NO_LINE = OUTCOME_END };

/* All that an estimate may use. No unseen card is in it, but for the counts in the pools. */
typedef struct {
    View view;
    Hand later[3];    /* the seen cards of the next three seats */
    Unseen coming[3]; /* the stock's next hand, and the hands that the next two seats will see */
    const Pool *deal; /* from which the magazines' cards come */
    Pool all;         /* every pool together, as the request began */
    Habits habits[2]; /* the mover's team, then the other */
} Sight;

/* The network's inputs. Where there are two of a kind, the mover's team is first. */
typedef struct {
    Inputs common;
    Byte found[GOALS], no_line;
    Byte coming[3][RANKS], deal[RANKS]; /* how likely each rank is in those hands and that pool */
    Byte around[3][WINDOW];             /* each hand again, for the ranks up to its team's card */
    Byte supplies[3][6];                /* how likely it is to hold all that the way there lacks */
    Byte next_card[2][4];       /* how likely the next magazine card is to lack at most 0 to 3 ranks */
    Byte later[2][RANKS];       /* the seen cards of the second and third seat on */
    Byte later_lacking[2][4];   /* the ranks that the way then lacks */
    /* Whether the other team could build past the team's card, and the ranks that its way lacks:
       now, once the nearest centre pile has gone, and once the other team has built all it can. */
    Byte blocked[2], lacking[2][3][5];
    Byte habits[2][7][4];
    Byte short_magazine[4], turns_left[4];
} Row;

/* The mover's chance is the logistic function of slope * (lead + the network's output). */
typedef struct {
    double chance, lead, slope;
    unsigned found; /* a bit for each of the GOALS that a line reaches */
} Estimate;

/* The memory of the estimates for one request. */
typedef struct {
    Evaluator *network;
    const Sight *sight;
    Turn turn;
    Pile levels[MOST_CARDS + TEAM_PILES]; /* each of the team's piles, cut down to each height */
    const Pile *piles[TEAM_PILES];
    _Alignas(64) union { Row row; Byte padded[MOST_INPUTS]; };
} Estimator;

/* Get ready for a request. Only its hand, magazine tops and pools may change after this. */
void estimator_start(Estimator *estimator, const Sight *sight);

/* Estimate the sight as it now is. Unless `row` is NULL, the inputs that decided it go there. */
Estimate estimate_chance(Estimator *estimator, Row *row);
