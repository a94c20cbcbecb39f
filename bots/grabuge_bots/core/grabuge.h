/* The Grabuge core: the rules, and a search that plans a turn. This header is its manual.

   It is C11, needs only the C library, and can be included from C++. A bot that searches is:

       Search *search = search_new();
       Player player = {.judge = my_judge, .nodes = 200};
       View view;
       view_parse(&view, &rules, position_line);
       search_plans(search, &view, &player, 1, seconds);
       plan_text(search_plan(search, 0), reply);

   A function that returns `const char *` gives NULL if all went well, or else says what is wrong.
   Nothing is global: give each thread its own Search. cards.h has the types for ranks, hands and
   piles, and quick estimates that a judge can use. */
#pragma once
#include <stddef.h>

#include "cards.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What a seat sees ---- */

enum { MOST_SEATS = 8, SEAT_PILES = 4, TEAM_PILES = MOST_SEATS / 2 * SEAT_PILES };

typedef struct {
    int players, magazine, turn_limit;
    int single_discard; /* `discard one` */
    int talk_forfeits;  /* `talk forfeit` */
} Rules;

enum { PHASE_PENALTY, PHASE_PLAY, PHASE_DISCARD };

/* A `position` line. A seat's team is `seat % 2`. */
typedef struct {
    Rules rules;
    int seat, turn, phase, idle, stock;
    int magazine_tops[2], magazine_sizes[2]; /* by team. An empty magazine's top is NO_RANK */
    int hand_sizes[MOST_SEATS];
    Hand hand;
    Centre centre;
    Cards piles[MOST_SEATS * SEAT_PILES]; /* four for each seat in turn */
} View;

/* Read a `position` line in which the seat is to move. The line decides the number of players. */
const char *view_parse(View *view, const Rules *rules, const char *line);

enum { POSITION_TEXT = 512 };

/* Spell the view's `position` line, and return the end of the text. */
char *view_text(const View *view, char text[POSITION_TEXT]);

/* ---- Moves ---- */

enum { MOVE_MAGAZINE, MOVE_HAND, MOVE_TABLE, MOVE_DISCARD, MOVE_END, MOVE_PENALTY, MOVE_DECLINE };

/* On the wire: m, h<rank>, t<seat><pile>, d<rank><pile>, end, p<rank>, decline. */
typedef struct {
    uint8_t kind, rank, seat, pile; /* The parts that a kind doesn't name are 0. */
} Move;

enum { MOST_LEGAL = 1 + HAND_SIZE + TEAM_PILES + HAND_SIZE * SEAT_PILES, MOVE_TEXT = 8 };

/* Write the legal moves, in the order of the `legal` line, and return how many there are. */
int view_legal(const View *view, Move moves[MOST_LEGAL]);

/* Spell a move, and return the end of the text. */
char *move_text(Move move, char text[MOVE_TEXT]);

/* Read one move. Returns whether `text` is one. */
bool move_parse(Move *move, const char *text);

/* ---- Whole games ---- */

/* The seed, as SHAKE-256 has absorbed it. */
typedef struct {
    uint64_t lanes[25];
    int used;
} Seed;

enum { GAME_ON, GAME_WON_BY_MAGAZINE, GAME_AT_LIMIT, GAME_LOST_BY_TALK };

/* A game, hidden cards and all. Copy it by assignment, and change it only by these functions. */
typedef struct {
    int ending;       /* GAME_ON, or why it is over */
    int winner;       /* once it is over: a team, or -1 for a draw */
    int moved, spoke; /* whether a card has moved, and the mover has spoken, in this turn */
    int shuffles;     /* how many have followed the deal */
    Hand hands[MOST_SEATS];
    View view;                 /* the mover's, always up to date */
    Cards magazines[2], stock; /* The next card is the last. */
    Seed seed;
} Game;

/* Cut and deal. `seed` is a number in decimal, and gives the referee's own game for that seed. */
const char *game_deal(Game *game, const Rules *rules, const char *seed);

/* The game in which the mover sees `view`. `hidden` is every hand, both magazines and the stock,
   each whole and with its next card first, joined by commas. `seed` decides later shuffles. */
const char *game_from_view(Game *game, const View *view, const char *hidden, const char *seed);

enum { MOVE_ILLEGAL = -1, REPLY_GOES_ON, REPLY_STOPS };

/* Make the mover's move. A reply stops at `m`, at a draw and at the end of the turn.
   An illegal move changes nothing. */
int game_apply(Game *game, Move move);

/* The mover speaks. Returns whether the table hears it. */
bool game_say(Game *game);

/* ---- Judges ----

   A plan is the moves up to the next hidden card. Its outcome is the position at which it stops,
   before that card shows. The search finds the outcomes, and a judge says what each is worth. */

enum { OUTCOME_MAGAZINE, OUTCOME_DRAW, OUTCOME_END };

typedef struct {
    int kind; /* it plays the magazine card, empties the hand and plays on, or ends the turn */
    int stock;
    Hand hand;
    Centre centre;
    uint8_t laid[SEAT_PILES]; /* how many cards it discards on each of the mover's piles */
    Pile piles[TEAM_PILES];   /* the mover's four, then each partner's in their order of play */
} Outcome;

/* What all the outcomes of a search have in common. */
typedef struct {
    const View *view;         /* With a penalty on offer, it is the view after the card is given. */
    int judged;               /* how many of them have been judged so far */
    int pile_count;           /* how many table piles a team has */
    int card, size;           /* the team's magazine, before the plan */
    int their_card, their_size;
    Pile their_piles[TEAM_PILES];
} Turn;

/* Write a finite value for each outcome: its worth to the mover's team, in magazine cards. Other
   discards are tried only where an outcome is within 0.5 of the best. Return false to give up. */
typedef bool Judge(void *context, const Turn *turn, const Outcome *outcomes, int count,
                   double *values);

/* The turn of a view, and the outcome of drawing with nothing played: for a judge's other uses. */
void turn_start(Turn *turn, Outcome *outcome, const View *view);

/* The judge of `planner`. Its context is a PlannerWeights, in hundredths of a magazine card. */
typedef struct {
    int threat, prospect, new_hand, kept_hand, hand_card, held_rank, playable_rank, disorder;
} PlannerWeights;

Judge planner_judge;

/* ---- The search ---- */

enum { MOST_NODES = 1000000, WON = 1000 };
enum { MOST_MOVES = MOST_CARDS + HAND_SIZE + 3, PLAN_TEXT = 4 * MOST_MOVES + 1, REASON_TEXT = 512 };

typedef struct {
    Judge *judge;
    void *context;
    int nodes; /* the effort: about how many positions it visits, from 1 to MOST_NODES */
} Player;

typedef struct {
    double value; /* the judge's, or WON for a plan that wins the game */
    int nodes;    /* how many outcomes the search judged */
    int length;
    Outcome outcome;
    Move moves[MOST_MOVES];
} Plan;

/* The memory of a search, which grows as it is needed. search_new gives NULL if there is none. */
typedef struct Search Search;

Search *search_new(void);
void search_free(Search *search);

/* Find up to `count` plans, each with another outcome. A plan that wins comes alone. After
   `seconds`, which may be INFINITY, it finishes in haste. Until then it always gives the same. */
const char *search_plans(Search *search, const View *view, const Player *player, int count,
                         double seconds);

/* A plan of the last search, best first, or NULL beyond the last. There is always a plan 0. */
const Plan *search_plan(const Search *search, int index);

/* Spell the plan's moves as a reply, and return the end of the text. */
char *plan_text(const Plan *plan, char text[PLAN_TEXT]);

/* Say what the plan achieves, and what it leaves the opponents. */
void plan_reason(const Plan *plan, const View *view, char text[REASON_TEXT]);

/* Search for the mover, and make the best plan. */
const char *game_play_plan(Game *game, Search *search, const Player *player);

/* Play to the end, with a player for each team. */
const char *game_play_out(Game *game, Search *search, const Player players[2]);

#ifdef __cplusplus
}
#endif
