/* Positions, moves and plans as the protocol spells them. */
#include <stdio.h>

#include "internal.h"

enum { LARGEST_NUMBER = 1000000000 };

int rank_named(char name) {
    static const uint8_t FROM_ONE[256] = {
        ['A'] = 1, ['2'] = 2, 3, 4, 5, 6, 7, 8, 9, ['T'] = 10, ['J'] = 11, ['Q'] = 12, ['K'] = 13};
    return FROM_ONE[(uint8_t)name] - 1;
}

const char *cards_parse(Cards *cards, const char *text) {
    int size = 0;
    if (*text == '-') text++;
    else while (size < MOST_CARDS && rank_named(*text) != NO_RANK) cards->ranks[size++] = rank_named(*text++);
    cards->size = size;
    return text;
}

char *hand_text(Hand hand, char *text) {
    EACH_RANK(rank, hand_ranks(hand))
        for (int i = hand_copies(hand, rank); i; i--) *text++ = RANK_NAMES[rank];
    *text = '\0';
    return text;
}

char *centre_text(const Centre *centre, char *text) {
    EACH_RANK(rank, centre->takes >> 1)
        for (int i = centre->tops[rank]; i; i--) *text++ = RANK_NAMES[rank];
    *text = '\0';
    return text;
}

/* Positions. Each reader stops at what it can't read, and its caller then finds no separator. */

static bool skip(const char **text, const char *word) {
    size_t size = strlen(word);
    return !strncmp(*text, word, size) && (*text += size);
}

static int read_number(const char **text) {
    int sign = skip(text, "-") ? -1 : 1, number = 0;
    while (**text >= '0' && **text <= '9' && number < LARGEST_NUMBER / 10)
        number = 10 * number + (*(*text)++ - '0');
    return sign * number;
}

enum { KEYS = 10 };

/* What a line says beyond a View, for checking it. */
typedef struct {
    Cards hand, centre;
    int keys, pile_count, hand_count;
} Reading;

static void read_magazines(View *view, const char **text) {
    for (int team = 0; team < 2 && (!team || skip(text, ",")); team++) {
        if ((view->magazine_tops[team] = rank_named(**text)) == NO_RANK) return;
        ++*text;
        view->magazine_sizes[team] = skip(text, ":") ? read_number(text) : 0;
    }
}

static void read_piles(View *view, Reading *reading, const char **text) {
    int n = 0;
    do *text = cards_parse(&view->piles[n++], *text);
    while (n < MOST_SEATS * SEAT_PILES && **text == (n % SEAT_PILES ? '/' : ',') && ++*text);
    reading->pile_count = n;
}

static void read_hand_sizes(View *view, Reading *reading, const char **text) {
    int n = 0;
    do view->hand_sizes[n++] = read_number(text);
    while (n < MOST_SEATS && skip(text, ","));
    reading->hand_count = n;
}

/* Read a key and its value, and return the key's number. One that is unknown is KEYS. */
static int read_pair(View *view, Reading *reading, const char **text) {
    if (skip(text, "seat ")) return view->seat = read_number(text), 0;
    if (skip(text, "turn ")) return view->turn = read_number(text), 1;
    if (skip(text, "phase ")) {
        view->phase = skip(text, "play")      ? PHASE_PLAY
                      : skip(text, "discard") ? PHASE_DISCARD
                      : skip(text, "penalty") ? PHASE_PENALTY
                                              : -1;
        return 2;
    }
    if (skip(text, "hand ")) return *text = cards_parse(&reading->hand, *text), 3;
    if (skip(text, "centre ")) return *text = cards_parse(&reading->centre, *text), 4;
    if (skip(text, "magazines ")) return read_magazines(view, text), 5;
    if (skip(text, "tables ")) return read_piles(view, reading, text), 6;
    if (skip(text, "hands ")) return read_hand_sizes(view, reading, text), 7;
    if (skip(text, "stock ")) return view->stock = read_number(text), 8;
    if (skip(text, "idle ")) return view->idle = read_number(text), 9;
    *text += strcspn(*text, " ");
    if (skip(text, " ")) *text += strcspn(*text, " ");
    return KEYS;
}

static const char *finish_view(View *view, const Reading *reading) {
    int players = view->rules.players = reading->hand_count;
    if (players % 2 || reading->pile_count != SEAT_PILES * players)
        return "tables and hands must each list 2, 4, 6 or 8 seats";
    if (view->seat < 0 || view->seat >= players) return "there is no such seat";
    if (view->phase < 0) return "phase must be penalty, play or discard";
    if (view->magazine_sizes[0] < 1 || view->magazine_sizes[1] < 1)
        return "each magazine needs one top card and a count of 1 or more";
    for (int seat = 0; seat < players; seat++)
        if (view->hand_sizes[seat] < 0 || view->hand_sizes[seat] > HAND_SIZE || view->stock < 0)
            return "a hand holds 0 to 5 cards, and the stock 0 or more";
    if (reading->hand.size != view->hand_sizes[view->seat]) return "hands must agree with hand";
    if (view->phase == PHASE_PENALTY && !reading->hand.size) return "a penalty needs a card to give";
    int shown = reading->hand.size + reading->centre.size + 1;
    for (int i = 0; i < reading->pile_count; i++) shown += view->piles[i].size;
    if (shown > MOST_CARDS) return "it shows more cards than any game has";
    for (int i = 0; i < reading->hand.size; i++) view->hand += hand_of(reading->hand.ranks[i]);
    view->centre.takes = 1;
    for (int i = 0; i < reading->centre.size; i++) {
        int rank = reading->centre.ranks[i];
        if (rank == KING) return "a king never stays in the centre";
        view->centre.tops[rank]++, view->centre.takes |= 2u << rank;
    }
    return NULL;
}

const char *view_parse(View *view, const Rules *rules, const char *line) {
    Rules own = *rules; /* They may be this view's. */
    memset(view, 0, offsetof(View, piles));
    view->rules = own;
    Reading reading = {0};
    skip(&line, "position");
    while (skip(&line, " "))
        if (*line != ' ') reading.keys |= 1 << read_pair(view, &reading, &line);
    if (line[strspn(line, "\r\n")]) return "a value can't be read, or is too large";
    if (~reading.keys & ((1 << KEYS) - 1)) return "a key is missing";
    return finish_view(view, &reading);
}

/* A "-" stands for no cards. */
static char *or_dash(char *start, char *end) { return end == start ? (*end = '-', end + 1) : end; }

char *view_text(const View *view, char text[POSITION_TEXT]) {
    static const char *const PHASES[] = {"penalty", "play", "discard"};
    text += sprintf(text, "position seat %d turn %d phase %s hand ", view->seat, view->turn, PHASES[view->phase]);
    text = or_dash(text, hand_text(view->hand, text));
    text += sprintf(text, " centre ");
    text = or_dash(text, centre_text(&view->centre, text));
    for (int team = 0; team < 2; team++)
        text += sprintf(text, "%s%c:%d", team ? "," : " magazines ",
                        ("-" RANK_NAMES)[view->magazine_tops[team] + 1], view->magazine_sizes[team]);
    text += sprintf(text, " tables");
    for (int i = 0; i < SEAT_PILES * view->rules.players; i++) {
        const Cards *pile = &view->piles[i];
        *text++ = !i ? ' ' : i % SEAT_PILES ? '/' : ',';
        for (int j = 0; j < pile->size; j++) text[j] = RANK_NAMES[pile->ranks[j]];
        text = or_dash(text, text + pile->size);
    }
    text += sprintf(text, " hands");
    for (int seat = 0; seat < view->rules.players; seat++)
        *text++ = seat ? ',' : ' ', *text++ = '0' + view->hand_sizes[seat];
    return text + sprintf(text, " stock %d idle %d", view->stock, view->idle);
}

/* Moves */

char *move_text(Move move, char text[MOVE_TEXT]) {
    static const char WORDS[][MOVE_TEXT] = {"m", "h", "t", "d", "end", "p", "decline"};
    for (const char *word = WORDS[move.kind]; *word; word++) *text++ = *word;
    if (move.kind == MOVE_HAND || move.kind == MOVE_DISCARD || move.kind == MOVE_PENALTY)
        *text++ = RANK_NAMES[move.rank];
    if (move.kind == MOVE_TABLE) *text++ = '0' + move.seat;
    if (move.kind == MOVE_TABLE || move.kind == MOVE_DISCARD) *text++ = 'a' + move.pile;
    *text = '\0';
    return text;
}

bool move_parse(Move *move, const char *text) {
    size_t size = strlen(text);
    int rank = size > 1 ? rank_named(text[1]) : NO_RANK;
    bool on_pile = size == 3 && text[2] >= 'a' && text[2] < 'a' + SEAT_PILES;
    if (!strcmp(text, "m")) *move = (Move){.kind = MOVE_MAGAZINE};
    else if (!strcmp(text, "end")) *move = (Move){.kind = MOVE_END};
    else if (!strcmp(text, "decline")) *move = (Move){.kind = MOVE_DECLINE};
    else if (size == 2 && rank != NO_RANK && (*text == 'h' || *text == 'p'))
        *move = (Move){.kind = *text == 'h' ? MOVE_HAND : MOVE_PENALTY, .rank = rank};
    else if (on_pile && *text == 'd' && rank != NO_RANK)
        *move = (Move){.kind = MOVE_DISCARD, .rank = rank, .pile = text[2] - 'a'};
    else if (on_pile && *text == 't' && text[1] >= '0' && text[1] < '0' + MOST_SEATS)
        *move = (Move){.kind = MOVE_TABLE, .seat = text[1] - '0', .pile = text[2] - 'a'};
    else return false;
    return true;
}

/* Plans */

char *plan_text(const Plan *plan, char text[PLAN_TEXT]) {
    *text = '\0';
    for (int i = 0; i < plan->length; i++) {
        if (i) *text++ = ' ';
        text = move_text(plan->moves[i], text);
    }
    return text;
}

/* The ranks that a hand must supply for the opponents' piles to reach `card`. */
static Hand lacking(int card, Ranks takes, const View *view) {
    Pile piles[TEAM_PILES];
    int pile_count = 2 * view->rules.players;
    for (int i = 0; i < pile_count; i++)
        piles[i] = pile_of(&view->piles[pile_place(view, view->seat + 1, i)]);
    Hand needed = 0;
    EACH_RANK(rank, way_to(card, takes))
        if (~dig(takes, hand_ranks(needed), piles, pile_count) >> rank & 1) needed += hand_of(rank);
    return needed;
}

void plan_reason(const Plan *plan, const View *view, char text[REASON_TEXT]) {
    const Outcome *outcome = &plan->outcome;
    int team = view->seat % 2, size;
    if (plan->value == WON) {
        strcpy(text, "plays the last magazine card");
        return;
    }
    if (outcome->kind == OUTCOME_MAGAZINE)
        size = sprintf(text, "reaches the magazine's %c", RANK_NAMES[view->magazine_tops[team]]);
    else if (outcome->kind == OUTCOME_DRAW) size = sprintf(text, "empties the hand for new cards");
    else {
        char kept[HAND_SIZE + 1], needed[RANKS + 1];
        int card = view->phase == PHASE_PENALTY ? plan->moves[0].rank : view->magazine_tops[1 - team];
        hand_text(outcome->hand, kept), hand_text(lacking(card, outcome->centre.takes, view), needed);
        size = sprintf(text, "%s%s; the opponents need %s to reach their %c",
                       *kept ? "keeps " : "ends the turn", kept, *needed ? needed : "no hidden card",
                       RANK_NAMES[card]);
    }
    snprintf(text + size, REASON_TEXT - size, "; value %+.2f, nodes %d", plan->value, plan->nodes);
}
