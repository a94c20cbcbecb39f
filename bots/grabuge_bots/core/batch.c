/* The learning environments: steps, rewards, observations and masks. rl/encoding.py defines the
   layout of the last two, and the batch's tests hold this file to it. */
#include "batch.h"

#include <inttypes.h>
#include <stdio.h>

const size_t twister_size = sizeof(Twister);

/* Actions */

enum { ACTION_HAND = 1, ACTION_TABLE = 14, ACTION_DISCARD = 30, ACTION_END = 82 };
enum { ACTION_PENALTY = 83, ACTION_DECLINE = 96, ACTIONS = 97 };

static Move move_for(const View *view, int action) {
    if (action < ACTION_HAND) return (Move){.kind = MOVE_MAGAZINE};
    if (action < ACTION_TABLE) return (Move){.kind = MOVE_HAND, .rank = action - ACTION_HAND};
    if (action < ACTION_DISCARD) {
        int index = action - ACTION_TABLE, partner_sits = index < 2 * view->rules.players;
        int seat = partner_sits ? pile_place(view, view->seat, index) / SEAT_PILES : MOST_SEATS;
        return (Move){.kind = MOVE_TABLE, .seat = seat, .pile = index % SEAT_PILES};
    }
    if (action < ACTION_END) {
        int index = action - ACTION_DISCARD;
        return (Move){.kind = MOVE_DISCARD, .rank = index / SEAT_PILES, .pile = index % SEAT_PILES};
    }
    if (action == ACTION_END) return (Move){.kind = MOVE_END};
    if (action == ACTION_DECLINE) return (Move){.kind = MOVE_DECLINE};
    return (Move){.kind = MOVE_PENALTY, .rank = action - ACTION_PENALTY};
}

static int action_for(const View *view, Move move) {
    switch (move.kind) {
    case MOVE_MAGAZINE: return 0;
    case MOVE_HAND: return ACTION_HAND + move.rank;
    case MOVE_TABLE: {
        int left = move.seat - view->seat + (move.seat < view->seat ? view->rules.players : 0);
        return ACTION_TABLE + left / 2 * SEAT_PILES + move.pile;
    }
    case MOVE_DISCARD: return ACTION_DISCARD + move.rank * SEAT_PILES + move.pile;
    case MOVE_END: return ACTION_END;
    case MOVE_PENALTY: return ACTION_PENALTY + move.rank;
    default: return ACTION_DECLINE;
    }
}

/* A finished game allows `end`, so that a policy always has an action to choose. */
static void write_mask(const Game *game, bool over, int8_t *mask) {
    Move legal[MOST_LEGAL];
    memset(mask, 0, ACTIONS);
    if (over) mask[ACTION_END] = 1;
    else
        for (int i = view_legal(&game->view, legal); i--;) mask[action_for(&game->view, legal[i])] = 1;
}

/* Observations */

enum { AT_HAND = 0, AT_CENTRE = 13, AT_TOPS = 26, AT_PHASE = 52, AT_COUNTS = 55, AT_SEATS = 60 };
enum { DEPTH = 3, PILE_SIZE = (1 + DEPTH) * RANKS, SEAT_SIZE = 1 + SEAT_PILES * PILE_SIZE };

static size_t observation_size(const Rules *rules) { return AT_SEATS + rules->players * SEAT_SIZE; }

static void write_pile(const Cards *pile, float *out) {
    for (int i = 0; i < pile->size; i++) out[pile->ranks[i]]++;
    for (int depth = 1; depth <= MIN(DEPTH, pile->size); depth++)
        out[depth * RANKS + pile->ranks[pile->size - depth]] = 1;
}

static void write_observation(const Game *game, int seat, float *out) {
    const View *view = &game->view;
    memset(out, 0, observation_size(&view->rules) * sizeof *out);
    for (int rank = 0; rank < RANKS; rank++) {
        out[AT_HAND + rank] = hand_copies(game->hands[seat], rank);
        out[AT_CENTRE + rank] = view->centre.tops[rank];
    }
    for (int side = 0; side < 2; side++) {
        int team = (seat + side) % 2, top = view->magazine_tops[team];
        if (top != NO_RANK) out[AT_TOPS + side * RANKS + top] = 1;
        out[AT_COUNTS + side] = view->magazine_sizes[team] / 20.f;
    }
    out[AT_PHASE + view->phase] = 1;
    out[AT_COUNTS + 2] = view->stock / 100.f;
    out[AT_COUNTS + 3] = MIN(view->turn, 1000) / 1000.f;
    out[AT_COUNTS + 4] = view->idle;
    out += AT_SEATS;
    for (int left = view->rules.players; left--; out += SEAT_SIZE) {
        out[0] = view->hand_sizes[seat];
        for (int pile = 0; pile < SEAT_PILES; pile++)
            write_pile(&view->piles[SEAT_PILES * seat + pile], out + 1 + pile * PILE_SIZE);
        if (++seat == view->rules.players) seat = 0;
    }
}

static void show(const Batch *batch, size_t index, float *observations) {
    const Game *game = &batch->games[index];
    const Status *status = &batch->statuses[index];
    write_observation(game, status->seat, observations + index * observation_size(&batch->rules));
    write_mask(game, game->ending || status->terminated, batch->masks + index * ACTIONS);
}

/* Playing */

static int lead(const Game *game) { return game->view.magazine_sizes[1] - game->view.magazine_sizes[0]; }

static Twister *twister_of(const Batch *batch, size_t index, int seat) {
    return &batch->twisters[index * (batch->rules.players / 2) + seat / 2];
}

/* Let the opponents move until the agent is to move, or the game is over. */
static const char *answer(const Batch *batch, size_t index) {
    Game *game = &batch->games[index];
    const char *problem = NULL;
    while (batch->opponent && game->view.seat % 2 && !game->ending && !problem)
        switch (batch->opponent) {
        case OPPONENT_RANDOM: random_reply(game, twister_of(batch, index, game->view.seat)); break;
        case OPPONENT_GREEDY: greedy_reply(game); break;
        case OPPONENT_BOOK: book_reply(game, batch->maxims); break;
        default: problem = game_play_plan(game, batch->search, batch->player);
        }
    if (!game->ending) batch->statuses[index].seat = game->view.seat;
    return problem;
}

enum { SEED_TEXT = 24 };

static const char *seed_text(uint64_t seed, char text[SEED_TEXT]) {
    snprintf(text, SEED_TEXT, "%" PRIu64, seed);
    return text;
}

static uint64_t derive(uint64_t number, const char *label) {
    char text[SEED_TEXT];
    Seed seed;
    seed_set(&seed, seed_text(number, text));
    return seed_derive(&seed, label);
}

/* Without a seed, the game's follows from that of the one before. */
static const char *begin(const Batch *batch, size_t index, const uint64_t *given, const Game *start) {
    Game *game = &batch->games[index];
    uint64_t seed = given ? *given : derive(batch->statuses[index].seed, "next game");
    char text[SEED_TEXT];
    const char *problem = NULL;
    if (start) *game = *start;
    else if ((problem = game_deal(game, &batch->rules, seed_text(seed, text)))) return problem;
    batch->statuses[index] = (Status){.seed = seed, .paid = lead(game)};
    if (batch->opponent == OPPONENT_RANDOM)
        for (int seat = 1; seat < batch->rules.players; seat += 2) {
            snprintf(text, sizeof text, "seat %d", seat);
            twister_seed(twister_of(batch, index, seat), derive(seed, text) & 0x7FFFFFFF);
        }
    return answer(batch, index);
}

/* A game that the opponents ended before the agent's first move takes any action, and terminates. */
static const char *step(const Batch *batch, size_t index) {
    Game *game = &batch->games[index];
    Status *status = &batch->statuses[index];
    int team = status->seat % 2;
    const char *problem = NULL;
    if (!game->ending) {
        Move move = move_for(&game->view, (int)batch->actions[index]);
        status->illegal = game_apply(game, move) == MOVE_ILLEGAL;
        problem = answer(batch, index);
    }
    int gain = team ? status->paid - lead(game) : lead(game) - status->paid;
    status->paid = lead(game);
    status->terminated = game->ending || status->illegal;
    /* An illegal action costs as much as the opponents' whole magazine, so it never pays. */
    if (status->illegal) status->result = -1, gain -= game->view.magazine_sizes[1 - team];
    else if (game->ending && game->winner >= 0) status->result = game->winner == team ? 1 : -1;
    status->reward = batch->margin_reward ? gain : status->result;
    return problem;
}

/* What Python calls. Each writes the observation and the mask of every game that it changes. */

void batch_observe(const Batch *batch, float *observations) {
    for (int i = 0; i < batch->count; i++) show(batch, i, observations);
}

/* `seeds` and `start` may be NULL. */
const char *batch_reset(const Batch *batch, float *observations, const bool *chosen,
                        const uint64_t *seeds, const Game *start) {
    for (int i = 0; i < batch->count; i++) {
        if (!chosen[i]) continue;
        const char *problem = begin(batch, i, seeds ? &seeds[i] : NULL, start);
        if (problem) return problem;
        show(batch, i, observations);
    }
    return NULL;
}

/* A large batch doesn't fit the cache, and a game's piles lie too far apart to be read ahead. */
static void prefetch(const Game *game, int players) {
    for (const char *line = (const char *)game; line < (const char *)game->view.piles; line += 64)
        __builtin_prefetch(line);
    for (int i = 0; i < SEAT_PILES * players; i++) __builtin_prefetch(&game->view.piles[i]);
}

/* Where a game has terminated, the action is ignored and the next game begins. */
const char *batch_step(const Batch *batch, float *observations) {
    for (int i = 0; i < batch->count; i++)
        if (batch->actions[i] < 0 || batch->actions[i] >= ACTIONS)
            return "an action is a whole number from 0 to 96";
    for (int i = 0; i < batch->count; i++) {
        if (i + 1 < batch->count) prefetch(&batch->games[i + 1], batch->rules.players);
        const char *problem = batch->statuses[i].terminated ? begin(batch, i, NULL, NULL) : step(batch, i);
        if (problem) return problem;
        show(batch, i, observations);
    }
    return NULL;
}
