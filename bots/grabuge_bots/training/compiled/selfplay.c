/* Whole games, and their lessons. __init__.py builds this file, and calls what is not static. */
#include "luck.h"

enum { NOISE_BYTES = 1 << 14, MOST_NOTES = 2000 };
enum { WILD_SHARE = 8, WILD_FACTOR = 5 }; /* One search in eight has five times the noise. */
enum { REQUEST_SHARE = 3 };               /* One request in three is a lesson for `estimate`. */

/* One choice, with values from the side of team 0. */
typedef struct {
    double value, top_value; /* of the plan that was chosen, and of the best that was judged */
    double luck;             /* in the cards that the seat saw first at this request */
    double target;           /* what `value` should have been */
    int lead, sign;          /* `value` is lead + sign * the network's gain */
    int seat, keeps_cards;
    int lesson; /* the index of the outcome's lesson, or -1 for a winning plan */
} Note;

typedef struct {
    Search search;
    int8_t noise[NOISE_BYTES + INPUTS]; /* Each search takes its weights from a random place. */
    Note notes[MOST_NOTES];
} Memory;

/* How a game is turned into lessons, and where they go. */
typedef struct {
    double lambda, win_bonus;
    int uses_luck;
    uint64_t seed;
    Inputs *inputs; /* with room for `most_lessons` */
    float *gains;
    int count;
} Lessons;

const int memory_size = sizeof(Memory), input_count = INPUTS, most_lessons = 2 * MOST_NOTES;
const int most_nodes = MOST_NODES;

void start_memory(Memory *memory) {
    for (size_t i = 0; i < sizeof memory->noise; i++) memory->noise[i] = MAX((int8_t)mix(i), -127);
    memory->search.noise = memory->noise;
}

/* Make the mover's plan, and return its value. */
double play_plan(Memory *memory, Game *game, const Player *player) {
    read_view(game, &memory->search.view);
    const Choice *choice = find_plan(&memory->search, player);
    apply(game, &memory->search.view, &choice->plan);
    return choice->value;
}

/* Play to the end, with a player for each team. */
void play_out(Memory *memory, Game *game, const Player *players) {
    while (!game->over) play_plan(memory, game, &players[game->seat % 2]);
}

/* Make the plan of `player`, and note what the network of `student` thinks of it. */
static Note play_noted(Search *search, Game *game, const Player *player, const Player *student,
                       Lessons *lessons, bool teaches_request) {
    const View *view = &search->view;
    read_view(game, &search->view);
    Choice choice = *find_plan(search, player);
    Position position = *choice.plan.position; /* The next search would overwrite it. */
    choice.plan.position = &position;
    int kind = choice.plan.kind, side = game->seat % 2 ? -1 : 1, lesson = -1;
    double best;
    if (choice.value == WON) best = choice.value = view->their_size + lessons->win_bonus;
    else {
        Position outcome = outcome_of(view, &choice.plan);
        if (player->network != student->network) {
            find_plan(search, student);
            judge(search, &choice, &outcome);
        }
        best = MAX(choice.value, search->top_value);
        lessons->inputs[lesson = lessons->count++] = *encode(&search->encoder, kind, &outcome);
    }
    double lucky = luck(search, game, student->network, &lessons->inputs[lessons->count]);
    if (teaches_request) lessons->gains[lessons->count++] = best - lead_after(view, DRAW);
    Note note = {
        .value = side * choice.value, .top_value = side * best,
        .luck = side * lucky * lessons->uses_luck,
        .lead = side * lead_after(view, kind), .sign = kind == END ? -side : side,
        .seat = game->seat, .keeps_cards = kind == END && choice.plan.layout.kept,
        .lesson = lesson};
    apply(game, view, &choice.plan);
    return note;
}

/* Set each note's target by TD(lambda), without the luck, in a game whose value was `final`.

   Each later choice counts as the best that was on offer, so exploring doesn't bias a target.
   A plan that keeps cards skips to that seat's next choice, since no other seat saw them. */
static void label(Note *notes, int n, double final, double lambda) {
    for (Note *end = notes + n, *note = end; note-- > notes;) {
        Note *next = note + 1;
        for (; next < end && note->keeps_cards && next->seat != note->seat; next++)
            note->target += next->top_value - next->value - next->luck;
        if (next == end) note->target += final;
        else note->target += next->top_value - next->luck + lambda * (next->target - next->value);
    }
}

/* Play a game, and write its lessons. The network of team 0 learns from both teams' plans. */
void teach(Memory *memory, Game *game, const Player *players, Lessons *lessons) {
    int n = lessons->count = 0;
    for (; !game->over && n < MOST_NOTES; n++) {
        uint64_t random = mix(lessons->seed + n);
        Player player = players[game->seat % 2];
        if ((random >> 16) % WILD_SHARE == 0) player.noise *= WILD_FACTOR;
        memory->search.noise = memory->noise + random % NOISE_BYTES;
        memory->notes[n] = play_noted(&memory->search, game, &player, players, lessons,
                                      (random >> 32) % REQUEST_SHARE == 0);
    }
    int margin = (int)strlen(game->magazines[1]) - (int)strlen(game->magazines[0]);
    double final = margin + lessons->win_bonus * ((margin > 0) - (margin < 0));
    label(memory->notes, n, final, lessons->lambda);
    for (const Note *note = memory->notes; n--; note++)
        if (note->lesson >= 0)
            lessons->gains[note->lesson] = (note->target - note->lead) * note->sign;
}
