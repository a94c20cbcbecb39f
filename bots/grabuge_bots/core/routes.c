/* Both searches rest on one fact: a centre pile that takes a rank is good for nothing but a card of
   that rank. So the only real choice is which of several equal cards goes there. */
#include "routes.h"

enum { HAND = -1, MOST_PLAYS = TEAM_PILES + HAND_SIZE };

typedef struct {
    int8_t rank, pile; /* one of the team's piles, or HAND */
} Play;

/* What one team's plays change. */
typedef struct {
    Hand hand;
    Centre centre;
    uint8_t heights[TEAM_PILES];
    uint64_t key; /* a sum over the places that cards were taken from, so order doesn't count */
    int parent;   /* an index in `states`. The start is state 0, and has none. */
    Play play;
} State;

typedef struct {
    int team, goal, pile_count;
    const Cards *piles[TEAM_PILES];
    int *nodes;
    LIST(State) states;
    LIST(int) stack;
    Table seen;
} Tree;

/* Upper bounds: how many cards of each rank the centre could take, and could come free. */
typedef struct {
    int room[RANKS], free[RANKS];
} Reach;

static State tree_start(Tree *tree, const View *view, int team, Hand hand, int *nodes) {
    *tree = (Tree){.team = team, .goal = view->magazine_tops[team], .nodes = nodes};
    State start = {.hand = hand, .centre = view->centre};
    for (int *i = &tree->pile_count; *i < 2 * view->rules.players; ++*i)
        start.heights[*i] = (tree->piles[*i] = &view->piles[pile_place(view, team, *i)])->size;
    return start;
}

static void tree_free(Tree *tree) { free(tree->states.items), free(tree->stack.items), free(tree->seen.slots); }

/* Take a node, and make room for its children. */
static bool spend(Tree *tree) {
    return *tree->nodes > 0 && (--*tree->nodes, RESERVE(tree->states, MOST_PLAYS)) &&
           RESERVE(tree->stack, MOST_PLAYS) && table_reserve(&tree->seen, MOST_PLAYS);
}

static bool tree_restart(Tree *tree, const State *start) {
    tree->states.count = tree->stack.count = 0;
    table_clear(&tree->seen);
    if (!RESERVE(tree->states, 1) || !RESERVE(tree->stack, 1)) return false;
    tree->states.items[tree->states.count++] = *start;
    return true;
}

static int top(const Tree *tree, const State *state, int pile) {
    return state->heights[pile] ? tree->piles[pile]->ranks[state->heights[pile] - 1] : NO_RANK;
}

static bool takes(const State *state, int rank) { return rank != NO_RANK && state->centre.takes >> rank & 1; }

static void make(State *state, Play play) {
    centre_build(&state->centre, play.rank);
    if (play.pile == HAND) state->hand -= hand_of(play.rank), state->key += mix(play.rank);
    else state->heights[play.pile]--, state->key += mix(RANKS + play.pile);
    state->play = play;
}

/* Add the state after a play, unless it has been seen. */
static bool add_child(Tree *tree, int parent, Play play) {
    State *child = &tree->states.items[tree->states.count];
    *child = tree->states.items[parent], child->parent = parent;
    make(child, play);
    return table_is_new(&tree->seen, child->key) && ++tree->states.count;
}

/* Write the plays that led to a state, and return how many there are. */
static int plays_to(const Tree *tree, int index, Play *plays) {
    int length = 0;
    for (int i = index; i; i = tree->states.items[i].parent) length++;
    for (int i = index, n = length; i; i = tree->states.items[i].parent) plays[--n] = tree->states.items[i].play;
    return length;
}

static void spell(const Tree *tree, const Play *plays, int length, Line *line) {
    for (line->length = 0; line->length < length; plays++)
        line->moves[line->length++] =
            plays->pile == HAND ? (Move){.kind = MOVE_HAND, .rank = plays->rank}
                                : (Move){.kind = MOVE_TABLE, .pile = plays->pile % SEAT_PILES,
                                         .seat = tree->team + plays->pile / SEAT_PILES * 2};
}

/* The plays worth trying. Of equal cards, a pile's goes first: the hand's stays at hand. */
static int list_plays(const Tree *tree, const State *state, Play plays[MOST_PLAYS]) {
    Ranks in_hand = hand_ranks(state->hand) & state->centre.takes;
    int count = 0;
    for (int i = 0; i < tree->pile_count; i++) {
        int rank = top(tree, state, i), like = 0;
        if (!takes(state, rank)) continue;
        in_hand &= ~(1u << rank);
        while (state->heights[like] != state->heights[i] ||
               memcmp(tree->piles[like]->ranks, tree->piles[i]->ranks, state->heights[i]))
            like++;
        if (like == i) plays[count++] = (Play){rank, i};
    }
    EACH_RANK(rank, in_hand) plays[count++] = (Play){rank, HAND};
    return count;
}

/* Each table pile is dug as if no other wanted the same places in the centre. */
static Reach reach_of(const Tree *tree, const State *state) {
    Reach reach;
    uint8_t left[TEAM_PILES], dug[TEAM_PILES][RANKS] = {{0}};
    for (int rank = ACE; rank <= KING; rank++) reach.free[rank] = hand_copies(state->hand, rank);
    for (int i = 0; i < tree->pile_count; i++)
        if ((left[i] = state->heights[i])) reach.free[top(tree, state, i)]++;
    for (bool more = true; more;) {
        more = false, reach.room[ACE] = MOST_CARDS;
        for (int rank = ACE; rank < KING; rank++)
            reach.room[rank + 1] = state->centre.tops[rank] + MIN(reach.free[rank], reach.room[rank]);
        for (int i = 0; i < tree->pile_count; i++) {
            const uint8_t *cards = tree->piles[i]->ranks;
            for (int rank; left[i] > 1 && (rank = cards[left[i] - 1], dug[i][rank] < reach.room[rank]);)
                dug[i][rank]++, reach.free[cards[--left[i] - 1]]++, more = true;
        }
    }
    return reach;
}

/* Routes */

/* Keep enough of `plays` to find a route if there is one, with the likeliest last. */
static int narrow(const Tree *tree, const State *state, Play *plays, int count) {
    Reach reach = reach_of(tree, state);
    if (!reach.room[tree->goal]) return 0;
    for (int i = 1; i < count; i++) {
        Play play = plays[i];
        int place = i, order = (play.rank + RANKS - tree->goal) % RANKS;
        for (; place && (plays[place - 1].rank + RANKS - tree->goal) % RANKS > order; place--)
            plays[place] = plays[place - 1];
        plays[place] = play;
    }
    for (const Play *play = plays + count; play-- > plays;)
        /* With a place for every card of its rank, this play spoils no other. */
        if (play->rank == ACE || reach.free[play->rank] <= state->centre.tops[play->rank - 1])
            return plays[0] = *play, 1;
    return count;
}

/* The ranks on the way and nothing else, if the first card to hand serves for each. Most routes are
   like that. Returns the number of plays, or -1. */
static int straight_route(const Tree *tree, State state, Play *plays) {
    int length = 0;
    EACH_RANK(rank, way_to(tree->goal, state.centre.takes)) {
        int pile = 0;
        while (pile < tree->pile_count && top(tree, &state, pile) != rank) pile++;
        if (pile == tree->pile_count && !hand_copies(state.hand, rank)) return -1;
        make(&state, plays[length++] = (Play){rank, pile < tree->pile_count ? pile : HAND});
    }
    return length;
}

/* Depth first, so the route may hold plays that it doesn't need. */
static Answer search_route(Tree *tree, const State *start, Play *plays, int *length) {
    if ((*length = straight_route(tree, *start, plays)) >= 0) return FOUND;
    if (!reach_of(tree, start).room[tree->goal]) return NO_LINE;
    if (!tree_restart(tree, start)) return UNDECIDED;
    for (tree->stack.items[tree->stack.count++] = 0; tree->stack.count;) {
        int index = tree->stack.items[--tree->stack.count];
        if (takes(&tree->states.items[index], tree->goal))
            return *length = plays_to(tree, index, plays), FOUND;
        if (!spend(tree)) return UNDECIDED;
        Play next[MOST_PLAYS];
        int count = list_plays(tree, &tree->states.items[index], next);
        if (count > 1) count = narrow(tree, &tree->states.items[index], next, count);
        for (int i = 0; i < count; i++)
            if (add_child(tree, index, next[i])) tree->stack.items[tree->stack.count++] = tree->states.count - 1;
    }
    return NO_LINE;
}

static bool is_route_without(const Tree *tree, State state, const Play *plays, int length, int skipped) {
    for (int i = 0; i < length; i++) {
        Play play = plays[i];
        if (i == skipped) continue;
        bool shows = play.pile == HAND ? hand_copies(state.hand, play.rank) > 0
                                       : top(tree, &state, play.pile) == play.rank;
        if (!shows || !takes(&state, play.rank)) return false;
        make(&state, play);
    }
    return takes(&state, tree->goal);
}

Answer find_route(const View *view, int team, Hand hand, int *nodes, Line *line) {
    Tree tree;
    State start = tree_start(&tree, view, team, hand, nodes);
    Play plays[MOST_MOVES];
    int length;
    Answer answer = search_route(&tree, &start, plays, &length);
    tree_free(&tree);
    if (answer != FOUND) return answer;
    for (int i = length; i--;)
        if (is_route_without(&tree, start, plays, length, i))
            memmove(plays + i, plays + i + 1, (--length - i) * sizeof *plays);
    spell(&tree, plays, length, line);
    line->moves[line->length++] = (Move){.kind = MOVE_MAGAZINE};
    return FOUND;
}

/* Safe stops */

/* The other team, and its answer for each centre so far: many lines lead to the same one. */
typedef struct {
    Tree tree;
    State start;
    Table centres;
    LIST(Answer) answers;
} Opponents;

static Answer their_route(Opponents *they, const Centre *centre) {
    if (!table_reserve(&they->centres, 1) || !RESERVE(they->answers, 1)) return UNDECIDED;
    int number = table_number(&they->centres, centre_key(centre)), length;
    if (number == they->answers.count) {
        Play plays[MOST_MOVES];
        they->start.centre = *centre;
        they->answers.items[they->answers.count++] = search_route(&they->tree, &they->start, plays, &length);
    }
    return they->answers.items[number];
}

/* The centre piles that no plays can move on. */
static Centre staying(const Tree *tree, const State *state) {
    Reach reach = reach_of(tree, state);
    Centre centre = {.takes = 1};
    for (int rank = ACE; rank < KING; rank++)
        if ((centre.tops[rank] = MAX(0, state->centre.tops[rank] - reach.free[rank + 1])))
            centre.takes |= 2u << rank;
    return centre;
}

static bool plays_a_king(const Tree *tree, int index) {
    while (index && tree->states.items[index].play.rank != KING) index = tree->states.items[index].parent;
    return index;
}

/* Breadth first. Sets `stop` to the index of its state. */
static Answer search_stop(Tree *tree, Opponents *they, int stock, int *stop) {
    Answer theirs = their_route(they, &tree->states.items[*stop = 0].centre);
    for (int index = 0; theirs == FOUND && index < tree->states.count; index++) {
        if (!spend(tree)) return UNDECIDED;
        Play next[MOST_PLAYS];
        int count = list_plays(tree, &tree->states.items[index], next);
        if (!count) continue;
        /* More centre piles only help the opponents, so those that must stay may settle it. */
        Centre least = staying(tree, &tree->states.items[index]);
        Answer at_least = their_route(they, &least);
        if (at_least == UNDECIDED) return UNDECIDED;
        for (int i = 0; at_least == NO_LINE && theirs == FOUND && i < count; i++) {
            if (!add_child(tree, index, next[i])) continue;
            const State *child = &tree->states.items[*stop = tree->states.count - 1];
            if (!child->hand && (stock || plays_a_king(tree, *stop))) tree->states.count--; /* It draws. */
            else theirs = their_route(they, &child->centre);
        }
    }
    return theirs == UNDECIDED ? UNDECIDED : theirs == FOUND ? NO_LINE : FOUND;
}

Answer find_safe_stop(const View *view, int *nodes, Line *line) {
    Tree tree;
    Opponents they = {0};
    State start = tree_start(&tree, view, view->seat % 2, view->hand, nodes);
    they.start = tree_start(&they.tree, view, 1 - view->seat % 2, 0, nodes);
    int stop;
    Answer answer = tree_restart(&tree, &start) ? search_stop(&tree, &they, view->stock, &stop) : UNDECIDED;
    Play plays[MOST_MOVES];
    if (answer == FOUND) spell(&tree, plays, plays_to(&tree, stop, plays), line);
    tree_free(&tree), tree_free(&they.tree), free(they.centres.slots), free(they.answers.items);
    return answer;
}
