/* The two halves of the search: plays to the centre (plays.c), then discards (search.c). */
#pragma once
#include "internal.h"

/* A position that the mover can reach by playing to the centre. */
typedef struct {
    Hand hand;
    uint64_t key; /* a sum over the places that cards were taken from, so order doesn't count */
    uint8_t heights[TEAM_PILES];
    Centre centre;
    int stock;
    int parent; /* an index in `lines`. The start is line 0, and has none. */
    Move move;
} Node;

/* One of the team's piles, cut down to some height. */
typedef struct {
    Pile pile;
    uint64_t hash; /* of all its cards */
} Level;

typedef struct {
    Turn turn;
    double deadline;
    const Level *piles[TEAM_PILES]; /* each by height */
    Level levels[MOST_CARDS + TEAM_PILES];
    LIST(Node) lines, found;
    LIST(Ranked) order;
    LIST(int) numbers;
    Table seen;
} Plays;

static inline uint64_t hash_with(uint64_t hash, int rank) { return mix(hash + (uint64_t)rank); }

static inline const Level *level_at(const Plays *plays, const Node *node, int pile) {
    return &plays->piles[pile][node->heights[pile]];
}

static inline bool reaches_magazine(const Plays *plays, const Node *node) {
    return node->centre.takes >> plays->turn.card & 1;
}

double seconds_now(void);
bool is_late(const Plays *plays);

/* Fill `lines` with about `nodes` positions that plays can reach. False if there is no memory. */
bool explore(Plays *plays, const View *view, int nodes);
