/* Exact searches over the cards that a seat can see: for a route, and for a safe stop.

   A route is a line of plays that ends with the team's magazine card. A safe stop is a line after
   which the opponents have no route from their table piles. */
#pragma once
#include "internal.h"

typedef struct {
    int length;
    Move moves[MOST_MOVES];
} Line;

/* NO_LINE is a proof. UNDECIDED proves nothing: the search ran out of nodes or of memory. */
typedef enum { UNDECIDED = -1, NO_LINE, FOUND } Answer;

/* Each search takes what it uses from `nodes`, so its answer never depends on time. */

/* A route for `team` from `hand` and its table piles. It may empty the hand on its way, but it uses
   none of the cards that are then drawn. */
Answer find_route(const View *view, int team, Hand hand, int *nodes, Line *line);

/* The fewest plays, maybe none, that make a safe stop and show the mover no new card. */
Answer find_safe_stop(const View *view, int *nodes, Line *line);
