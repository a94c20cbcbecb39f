/* A Grabuge bot. Its play is all in `choose`; the rest speaks the protocol.
 * Standard output belongs to the referee, so log with fprintf(stderr, ...). */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SEATS = 8,
    PILES = 4,
    MAX_CARDS = 208, /* four decks, so no pile can be taller */
    MAX_LINE = 65536,
    MAX_REPLY = 1024
};

/* A card is its index here: the ace is 1, and the king 13. */
static const char RANKS[] = "-A23456789TJQK";

typedef struct {
    int size;
    unsigned char cards[MAX_CARDS];
} Cards;

/* The settings of one game. A process plays many games, in different seats. */
typedef struct {
    int players;
    int seat; /* Even seats are team 0, and odd seats team 1. */
    int dealer;
    int decks;
    int magazine;       /* the cards dealt to each magazine */
    bool one_discard;   /* whether a turn ends with its first discard */
    int limit;          /* the last turn */
    bool talk_forfeits; /* whether a foul `say` loses the game */
    int seed;           /* Seed your random choices with it, and your games will repeat. */
} Game;

/* The first team to play all of its magazine wins. */
typedef struct {
    int top;
    int size;
} Magazine;

typedef enum { PLAY, DISCARD, PENALTY } Phase;

/* All that the seat can see. */
typedef struct {
    int seat;
    int turn;
    Phase phase;
    Cards hand;                     /* ascending */
    Cards centre;                   /* the top card of each pile, ascending */
    Magazine magazines[2];          /* by team */
    Cards tables[MAX_SEATS][PILES]; /* by seat, then pile, each from bottom to top */
    int hands[MAX_SEATS];           /* how many cards each seat holds */
    int stock;
    int idle;
} Position;

/* The words of a line, after its first. */
typedef struct {
    int size;
    const char *words[MAX_LINE / 2];
    char text[MAX_LINE + 2];
} Words;

/* ---- Your bot ------------------------------------------------------------------------------- */

/* The option Stack: a pile counts as this much shorter if a discard would continue it, as a 7
 * does a 7 or an 8. Try --option Stack=5, or let `grabuge-arena tune` find a value. */
static int stack = 0;

static int cost(const Cards *pile, int card) {
    int top = pile->size ? pile->cards[pile->size - 1] : 0;
    return pile->size - (top == card || top == card + 1 ? stack : 0);
}

/* Writes to `reply` one of `legal`, or several moves with spaces between.
 *
 * m plays the magazine's card to the centre, h7 a seven from the hand, and t2b the top of
 * seat 2's pile b. d7a discards a seven on your pile a, and end ends the turn. */
static void choose(const Game *game, const Position *position, const Words *legal, long time_ms,
                   char reply[MAX_REPLY]) {
    (void)game;
    (void)time_ms;

    /* Plays come before discards in `legal`, and the magazine's is the first of all. */
    if (legal->words[0][0] != 'd') {
        puts("info the first play"); /* A replay shows this beside the move. */
        snprintf(reply, MAX_REPLY, "%s", legal->words[0]);
        return;
    }

    /* Nothing can be played, so discard the highest card on the shortest pile. */
    int card = position->hand.cards[position->hand.size - 1];
    const Cards *piles = position->tables[position->seat];
    int pile = 0;
    for (int i = 1; i < PILES; i++) {
        if (cost(&piles[i], card) < cost(&piles[pile], card)) pile = i;
    }
    printf("info pile cost %d\n", cost(&piles[pile], card));
    snprintf(reply, MAX_REPLY, "d%c%c", RANKS[card], 'a' + pile);
}

/* ---- The protocol --------------------------------------------------------------------------- */

static bool same(const char *a, const char *b) { return strcmp(a, b) == 0; }

/* Splits a copy of `line` into `rest`, and returns its first word. */
static const char *split(const char *line, Words *rest) {
    const char *first = strtok(strcpy(rest->text, line), " \r\n");
    rest->size = 0;
    for (const char *word; (word = strtok(NULL, " \r\n"));) rest->words[rest->size++] = word;
    return first ? first : "";
}

/* The value of `key`, in a line of keys and values. */
static const char *value(const Words *pairs, const char *key) {
    for (int i = 1; i < pairs->size; i += 2) {
        if (same(pairs->words[i - 1], key)) return pairs->words[i];
    }
    return "";
}

static int number(const Words *pairs, const char *key) { return atoi(value(pairs, key)); }

static int parse_card(char rank) { return (int)(strchr(RANKS, rank) - RANKS); }

/* Reads the cards up to the first "/" or ",". */
static Cards parse_cards(const char *text) {
    Cards pile = {0};
    for (; !strchr("-/,", *text) && pile.size < MAX_CARDS; text++) {
        pile.cards[pile.size++] = (unsigned char)parse_card(*text);
    }
    return pile;
}

/* What follows the first "/" or ",", or else the end of the text. */
static const char *next_part(const char *text) {
    text += strcspn(text, "/,");
    return *text ? text + 1 : text;
}

static Game parse_game(const Words *pairs) {
    return (Game){
        .players = number(pairs, "players"),
        .seat = number(pairs, "seat"),
        .dealer = number(pairs, "dealer"),
        .decks = number(pairs, "decks"),
        .magazine = number(pairs, "magazine"),
        .one_discard = same(value(pairs, "discard"), "one"),
        .limit = number(pairs, "limit"),
        .talk_forfeits = same(value(pairs, "talk"), "forfeit"),
        .seed = number(pairs, "seed"),
    };
}

static Position parse_position(const Words *pairs) {
    const char *phase = value(pairs, "phase");
    Position position = {
        .seat = number(pairs, "seat"),
        .turn = number(pairs, "turn"),
        .phase = same(phase, "penalty") ? PENALTY : same(phase, "discard") ? DISCARD : PLAY,
        .hand = parse_cards(value(pairs, "hand")),
        .centre = parse_cards(value(pairs, "centre")),
        .stock = number(pairs, "stock"),
        .idle = number(pairs, "idle"),
    };
    const char *magazines = value(pairs, "magazines");
    for (int team = 0; team < 2 && *magazines; team++, magazines = next_part(magazines)) {
        position.magazines[team] = (Magazine){parse_card(magazines[0]), atoi(magazines + 2)};
    }
    const char *hands = value(pairs, "hands"), *tables = value(pairs, "tables");
    for (int seat = 0; seat < MAX_SEATS && *hands; seat++, hands = next_part(hands)) {
        position.hands[seat] = atoi(hands);
        for (int pile = 0; pile < PILES; pile++, tables = next_part(tables)) {
            position.tables[seat][pile] = parse_cards(tables);
        }
    }
    return position;
}

int main(void) {
    static char line[MAX_LINE + 2], reply[MAX_REPLY];
    static Words rest, legal;
    static Game game;
    static Position position;

    while (fgets(line, sizeof line, stdin)) {
        const char *word = split(line, &rest);
        if (same(word, "grabuge")) {
            puts("id name mine");
            puts("option name Stack type spin default 0 min 0 max 20");
            puts("grabugeok 1");
        } else if (same(word, "setoption")) {
            if (same(value(&rest, "name"), "Stack")) stack = number(&rest, "value");
        } else if (same(word, "newgame")) {
            game = parse_game(&rest);
        } else if (same(word, "isready")) {
            puts("readyok");
        } else if (same(word, "position")) {
            position = parse_position(&rest);
        } else if (same(word, "legal")) {
            split(line, &legal);
        } else if (same(word, "go") && !(legal.size && position.turn)) {
            const char *missing = legal.size ? "position" : "legal";
            fprintf(stderr, "no \"%s\" line came before \"go\"\n", missing);
        } else if (same(word, "go")) {
            choose(&game, &position, &legal, atol(value(&rest, "time")), reply);
            printf("bestmove %s %s\n", value(&rest, "id"), reply);
            legal.size = 0;
        } else if (same(word, "quit")) {
            break;
        }
        /* Any other line may be ignored. `seen` tells every move made, if you want a memory. */
        fflush(stdout);
    }
    return 0;
}
