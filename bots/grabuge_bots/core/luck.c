/* A game's luck: what each card that came was worth, against those that might have come.

   A card counts as seen at the first request that shows it. Until then no move can depend on it, so
   it is equally likely to be any unseen card of the same shuffle. The luck of a request is the
   estimate with the cards that came, less the mean estimate with others drawn in just that way.
   So it averages zero, whatever the bots do and however poor the estimates are. */
#include "chance.h"
#include "script.h"

enum { MOST_NEWS = HAND_SIZE + 2 }; /* the cards that one request can show */
enum { MOST_POOLS = 4 * HAND_SIZE + 1, MOST_DRAWS = 256 };
enum { FEWEST_DRAWS = 3 };   /* A request that is worth fewer keeps its luck. */
enum { ALL_RANKS_FROM = 6 }; /* A lone card that is worth so many is tried as every rank. */
enum { MAGAZINE_PLACE = MOST_SEATS, STOCK_PLACE = MAGAZINE_PLACE + 2 }; /* A hand's is its seat. */

/* A game, and its unseen cards. Those of one place are in the order in which they will come. */
typedef struct {
    Game game;
    struct Hidden { int rank, place, shuffle; } hidden[MOST_CARDS];
    int count;
    Habits habits[2];
    uint64_t random;
} Replay;

/* A request: its sight, whose pools still hold the new cards, and where each of those goes. */
typedef struct {
    Sight sight;
    Pool pools[MOST_POOLS];
    int shuffles[MOST_POOLS], pool_count;
    int count, places[MOST_NEWS], sources[MOST_NEWS];
    uint8_t ranks[MOST_NEWS];
} News;

/* What game_luck finds at a request. `chance` and `luck` are the mover's. */
typedef struct {
    int move, team;
    double chance, luck, lead, slope;
} Point;

/* ---- The unseen cards ---- */

static void hide(Replay *replay, int rank, int place) {
    replay->hidden[replay->count++] = (struct Hidden){rank, place, replay->game.shuffles};
}

static void hide_deal(Replay *replay) {
    const Game *game = &replay->game;
    for (int seat = 0; seat < game->view.rules.players; seat++)
        for (int rank = 0; rank < RANKS; rank++)
            for (int i = hand_copies(game->hands[seat], rank); i--;) hide(replay, rank, seat);
    for (int team = 0; team < 2; team++)
        for (int i = game->magazines[team].size; i--;)
            hide(replay, game->magazines[team].ranks[i], MAGAZINE_PLACE + team);
    for (int i = game->stock.size; i--;) hide(replay, game->stock.ranks[i], STOCK_PLACE);
}

static int count_at(const Replay *replay, int place) {
    int count = 0;
    for (int i = 0; i < replay->count; i++) count += replay->hidden[i].place == place;
    return count;
}

/* Follow a move after which these seats had drawn so many cards, in this order. `shuffles` is the
   game's count before the move, which makes at most one. */
static void follow_stock(Replay *replay, int shuffles, const int seats[2], const int drawn[2]) {
    const Game *game = &replay->game;
    int old = count_at(replay, STOCK_PLACE), skipped = 0;
    if (game->shuffles != shuffles) {
        /* A shuffle's cards that were drawn at once are in one hand, beside the last old ones. */
        int taken = MAX(0, drawn[0] + drawn[1] - old);
        Hand fresh = taken ? game->hands[seats[drawn[1] > 0]] : 0;
        for (int i = 0; taken && i < replay->count; i++)
            if (replay->hidden[i].place == STOCK_PLACE) fresh -= hand_of(replay->hidden[i].rank);
        for (int rank = 0; rank < RANKS; rank++)
            for (int i = hand_copies(fresh, rank); i--;) hide(replay, rank, STOCK_PLACE);
        for (int i = game->stock.size - MAX(0, old - drawn[0] - drawn[1]); i--;)
            hide(replay, game->stock.ranks[i], STOCK_PLACE);
    }
    for (struct Hidden *card = replay->hidden; skipped < drawn[0] + drawn[1]; card++)
        if (card->place == STOCK_PLACE) card->place = seats[skipped++ >= drawn[0]];
}

static int make_move(Replay *replay, Move move) {
    Game *game = &replay->game;
    const int *sizes = game->view.hand_sizes, turn = game->view.turn, shuffles = game->shuffles;
    const int seats[] = {game->view.seat, (game->view.seat + 1) % game->view.rules.players};
    const int kept = cards_kept(&game->view, move), waiting = sizes[seats[1]];
    int result = game_apply(game, move);
    if (result != REPLY_STOPS || game->ending) {
        if (game->shuffles != shuffles) follow_stock(replay, shuffles, seats, (int[]){0, 0});
        return result;
    }
    const int drawn[] = {sizes[seats[0]] - kept, sizes[seats[1]] - waiting};
    follow_stock(replay, shuffles, seats, drawn);
    Habits *habits = &replay->habits[seats[0] % 2];
    habits->hands += drawn[0] > 0;
    if (game->view.turn != turn) habits->turns++, habits->kept += kept;
    return result;
}

/* ---- One request ---- */

/* The number of a shuffle's pool, which is added if it is new. */
static int pool_of(News *news, const Replay *replay, int shuffle) {
    for (int i = 0; i < news->pool_count; i++)
        if (news->shuffles[i] == shuffle) return i;
    Pool *pool = &news->pools[news->pool_count];
    *pool = (Pool){0};
    for (const struct Hidden *card = replay->hidden; card < replay->hidden + replay->count; card++)
        if (card->shuffle == shuffle) pool->copies[card->rank]++, pool->size++;
    news->shuffles[news->pool_count] = shuffle;
    return news->pool_count++;
}

/* Describe the request, and count its new cards as seen from now on. */
static void take_news(Replay *replay, News *news) {
    const Game *game = &replay->game;
    Sight *sight = &news->sight;
    int seat = game->view.seat, players = game->view.rules.players, left = 0;
    sight->view = game->view, sight->all = (Pool){0};
    news->count = news->pool_count = 0;
    sight->deal = &news->pools[pool_of(news, replay, 0)];
    bool shows[STOCK_PLACE + 1] = {0};
    int places[3] = {STOCK_PLACE, STOCK_PLACE, STOCK_PLACE};
    for (int i = 0; i < 3; i++) {
        int other = (seat + 1 + i) % players;
        sight->later[i] = 1 + i < players && !count_at(replay, other) ? game->hands[other] : 0;
        if (i < 2 && other != seat && game->hands[other]) places[1 + i] = other;
        sight->coming[i].size = 0;
    }
    for (int team = 0; team < 2; team++) {
        sight->habits[team] = replay->habits[(seat + team) % 2];
        int place = MAGAZINE_PLACE + team;
        shows[place] = count_at(replay, place) == game->magazines[team].size;
    }
    shows[seat] = true;
    bool seen[MOST_CARDS];
    for (int i = 0; i < replay->count; i++) {
        const struct Hidden *card = &replay->hidden[i];
        sight->all.copies[card->rank]++;
        for (Unseen *hand = sight->coming; hand < sight->coming + 3; hand++)
            if (card->place == places[hand - sight->coming] && hand->size < HAND_SIZE)
                hand->pools[hand->size++] = &news->pools[pool_of(news, replay, card->shuffle)];
        if (!(seen[i] = shows[card->place])) continue;
        shows[card->place] = card->place == seat; /* A magazine shows only its top. */
        news->sources[news->count] = pool_of(news, replay, card->shuffle);
        news->places[news->count] = card->place, news->ranks[news->count++] = card->rank;
        if (card->place == seat) sight->view.hand = 0; /* Only estimate_with shows the new cards. */
        else sight->view.magazine_tops[card->place - MAGAZINE_PLACE] = ACE;
    }
    for (int i = 0; i < replay->count; i++)
        if (!seen[i]) replay->hidden[left++] = replay->hidden[i];
    replay->count = left;
}

/* The estimate if the new cards had these ranks. */
static Estimate estimate_with(Estimator *estimator, News *news, const uint8_t *ranks, Row *row) {
    View *view = &news->sight.view;
    Hand hand = 0;
    for (int i = 0; i < news->count; i++) {
        Pool *pool = &news->pools[news->sources[i]];
        pool->copies[ranks[i]]--, pool->size--;
        if (news->places[i] < MAGAZINE_PLACE) view->hand = hand += hand_of(ranks[i]);
        else view->magazine_tops[news->places[i] - MAGAZINE_PLACE] = ranks[i];
    }
    Estimate estimate = estimate_chance(estimator, row);
    for (int i = 0; i < news->count; i++)
        news->pools[news->sources[i]].copies[ranks[i]]++, news->pools[news->sources[i]].size++;
    return estimate;
}

/* The exact mean, for one new card. */
static double mean_over_ranks(Estimator *estimator, News *news, double real) {
    const Pool *pool = &news->pools[news->sources[0]];
    double sum = 0;
    for (uint8_t rank = 0; rank < RANKS; rank++)
        if (pool->copies[rank])
            sum += pool->copies[rank] *
                   (rank == news->ranks[0] ? real : estimate_with(estimator, news, &rank, NULL).chance);
    return sum / pool->size;
}

/* The mean of some draws. They go round each shuffled pool, so that its cards come about equally
   often, and the pool is shuffled again when a draw would repeat an earlier one. */
static double mean_over_draws(Estimator *estimator, News *news, int draws, uint64_t *random) {
    struct { uint8_t cards[MOST_CARDS]; int next; } decks[MOST_POOLS];
    for (int i = 0; i < news->count; i++) {
        uint8_t *card = decks[news->sources[i]].cards;
        const uint8_t *copies = news->pools[news->sources[i]].copies;
        for (int rank = 0; rank < RANKS; card += copies[rank++]) memset(card, rank, copies[rank]);
        decks[news->sources[i]].next = 0;
    }
    double sum = 0;
    for (int draw = 0; draw < draws; draw++) {
        uint8_t ranks[MOST_NEWS];
        for (int pool = 0; pool < news->pool_count; pool++)
            for (int i = 0, first = 1; i < news->count; i++) {
                if (news->sources[i] != pool) continue;
                uint8_t *cards = decks[pool].cards;
                int size = news->pools[pool].size;
                for (int j = first && !decks[pool].next ? size : 0; j > 1; j--) {
                    int other = (int)(mix(++*random) % (uint64_t)j);
                    uint8_t card = cards[other];
                    cards[other] = cards[j - 1], cards[j - 1] = card;
                }
                ranks[i] = cards[decks[pool].next], first = 0;
                decks[pool].next = (decks[pool].next + 1) % size;
            }
        sum += estimate_with(estimator, news, ranks, NULL).chance;
    }
    return sum / draws;
}

/* The effort goes where the game is open and near its end, as judged before the cards are seen. */
static int draws_for(const Point *last, double effort) {
    double stake = last ? 4 * last->chance * (1 - last->chance) * last->slope : 0.12;
    return (int)MIN(MOST_DRAWS, effort * stake);
}

/* ---- A whole game ---- */

/* Write a point for each request of a game, and a row too unless `rows` is NULL. Both need room
   for one more than `script` has words.
   `effort` is about six times the draws that are tried for a hand. */
const char *game_luck(Evaluator *network, const Rules *rules, const char *seed, const char *script,
                      double effort, Point *points, Row *rows, int *count) {
    Replay replay = {0};
    const char *problem = game_deal(&replay.game, rules, seed);
    if (problem) return problem;
    for (; *seed; seed++) replay.random = mix(replay.random + (uint8_t)*seed);
    hide_deal(&replay);
    Estimator estimator = {.network = network};
    News news;
    *count = 0;
    for (int moves = 0, result = REPLY_STOPS; result == REPLY_STOPS && !replay.game.ending;) {
        int team = replay.game.view.seat % 2, turn = replay.game.view.turn;
        int draws = draws_for(*count ? &points[*count - 1] : NULL, effort);
        take_news(&replay, &news);
        estimator_start(&estimator, &news.sight);
        Estimate real = estimate_with(&estimator, &news, news.ranks, rows ? rows + *count : NULL);
        double mean = !news.count || draws < FEWEST_DRAWS ? real.chance
                      : news.count == 1 && draws >= ALL_RANKS_FROM
                          ? mean_over_ranks(&estimator, &news, real.chance)
                          : mean_over_draws(&estimator, &news, draws, &replay.random);
        points[(*count)++] = (Point){moves, team, real.chance, real.chance - mean, real.lead, real.slope};
        for (result = REPLY_GOES_ON; result == REPLY_GOES_ON && *script;) {
            Move move;
            Word word = next_word(&script, &move);
            if (word == WORD_UNKNOWN) return "a word is no move";
            if (word == WORD_SAY) game_say(&replay.game);
            if (word == WORD_MOVE) result = make_move(&replay, move), moves++;
            if (result == MOVE_ILLEGAL) return "a move is not legal";
        }
        if (!real.found) continue;
        int goal = __builtin_ctz(real.found);
        replay.habits[team].chances[goal]++;
        replay.habits[team].chances_lost[goal] += replay.game.view.turn != turn;
    }
    return NULL;
}
