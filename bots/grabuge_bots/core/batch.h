/* Games that are stepped together, for learning. rl/batch.py mirrors Status and Batch. */
#pragma once
#include "internal.h"

/* The state of Python's `random.Random`, which is MT19937. */
enum { TWISTER_WORDS = 624 };

typedef struct {
    uint32_t words[TWISTER_WORDS];
    int next;
} Twister;

/* What the agent is told of one game, besides its observation and mask. */
typedef struct {
    uint64_t seed;
    float reward;
    int paid;    /* the lead of team 0, in magazine cards, that rewards have covered so far */
    int8_t seat; /* whose observation it is */
    int8_t result;
    bool terminated, illegal;
} Status;

enum { OPPONENT_NONE, OPPONENT_RANDOM, OPPONENT_GREEDY, OPPONENT_BOOK, OPPONENT_SEARCHING };

typedef struct {
    Rules rules;
    int count, margin_reward;
    int opponent; /* who holds the odd seats */
    int maxims;   /* a bit for each that `book` follows, in the order of its options */
    Search *search;
    const Player *player;
    Twister *twisters; /* for `random`: one for each odd seat of each game */
    Game *games;
    Status *statuses;
    int8_t *masks;
    const int64_t *actions;
} Batch;

/* opponents.c: one reply of a simple built-in, move for move as builtin/ makes it in Python */

void twister_seed(Twister *twister, uint32_t seed);
void random_reply(Game *game, Twister *twister);
void greedy_reply(Game *game);
void book_reply(Game *game, int maxims);
