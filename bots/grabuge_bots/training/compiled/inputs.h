/* learned/features.py and learned/details.py in C: an outcome as the network's inputs. */
#pragma once
#include "game.h"

typedef uint8_t Byte;
enum { SHAPE = 22, WINDOW = 8 };

typedef struct {
    Byte depths[3][RANKS], shape[SHAPE];
} Tally;

typedef struct {
    Byte flow[RANKS], dug[RANKS], hand[RANKS];
    Tally tally;
    Byte own_shape[SHAPE];
    Byte free[RANKS], free_count[14], sizes[4];
    Byte way[9], lacking[4][6];
    Byte hand_counts[4][5], hidden[6];
    Byte card[RANKS], unknown, size[7];
} Side;

enum { THIRD, DEEP, IN_RUN, UNDER_HIGHER, OWN_TOP, IN_ORDER, DUG, REACHED, CHANNELS };
typedef struct {
    Byte channels[CHANNELS][RANKS];
    Byte reached[7], lacking[4][6];
    Byte needed[4], outs[4], unseen_outs, halves;
    Byte size[10];
} Detail;

typedef struct {
    Side sides[2]; /* the side that moves next, then the one that waits */
    Byte takes[RANKS], takes_twice[RANKS], centre_piles[8];
    Byte unseen[RANKS], players[4], single, stock[5], apart[RANKS], lead[6];
    Byte around[2][12][WINDOW];
    Detail details[2];
    Byte fine_stock[10], fine_lead[2][5], later_hands[3][3];
    Byte details_around[2][CHANNELS][WINDOW];
} Inputs;

enum { INPUTS = sizeof(Inputs), PADDED = (INPUTS + 63) / 64 * 64 };

/* What some piles add to their side's inputs. */
typedef struct {
    Tally tally;
    Byte channels[OWN_TOP][RANKS], padding[15];
} Counts;

typedef struct {
    Counts counts;
    uint16_t from[16]; /* for each rank, those that a run from it could take off in order */
    uint16_t run, rising, shallow;
} Summary;

typedef struct {
    const View *view;
    struct { Summary summary; uint32_t key; } piles[512]; /* a cache, by a hash of eight cards */
    struct { Inputs inputs; Byte padding[64]; uint64_t scene; } rows[3]; /* the last of each kind */
} Encoder;

static inline void one_hot(Byte *bytes, int size, int value) { bytes[MIN(value, size - 1)] = 1; }
#define ONE_HOT(array, value) one_hot(array, sizeof(array), value)

/* Eight bits as eight bytes, on a little-endian machine. */
static inline uint64_t spread(uint64_t bits) {
    return ((((bits & 0xFF) * 0x0101010101010101) & 0x8040201008040201) + 0x7F7F7F7F7F7F7F7F) >> 7 &
           0x0101010101010101;
}

static inline void write_ranks(Byte *bytes, Ranks set) {
    uint64_t low = spread(set), high = spread(set >> 5);
    memcpy(bytes, &low, 8), memcpy(bytes + 5, &high, 8);
}

/* The ranks from five below `card` to two above, going round from king to ace. */
static inline void write_window(Byte *window, const Byte *channel, int card) {
    uint64_t low, high, bytes = 0;
    memcpy(&low, channel, 8), memcpy(&high, channel + 5, 8);
    int first = (card + RANKS - 5) % RANKS;
    if (first >= 5) bytes = high >> 8 * (first - 5) | low << 8 << 8 * (12 - first);
    else bytes = low >> 8 * first | high << 8 * (5 - first);
    if (card == UNKNOWN) bytes = 0;
    memcpy(window, &bytes, 8);
}

static const Summary *summary_of(Encoder *encoder, Pile pile) {
    static const int GAPS[RANKS] = {0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 7, 8};
    uint32_t cards = pile, slot = cards * 0x9E3779B1 >> 23;
    Summary *summary = &encoder->piles[slot].summary;
    if (encoder->piles[slot].key == ~cards) return summary;
    encoder->piles[slot].key = ~cards, *summary = (Summary){0};
    Counts *counts = &summary->counts;
    counts->tally.shape[SHAPE - 4 + MIN(height(cards), 3)] = 1;
    Ranks rising = 0;
    bool in_order = true;
    for (int depth = 0, above = -1; cards; depth++, above = top(cards), cards >>= 4) {
        int rank = top(cards);
        if ((in_order &= rank > above)) rising |= 1 << rank;
        if (depth >= 4) {
            counts->channels[DEEP][rank]++;
            continue;
        }
        counts->tally.depths[MIN(depth, 2)][rank]++;
        if (depth) counts->tally.shape[9 * (depth > 1) + GAPS[(rank - above + RANKS) % RANKS]]++;
        counts->channels[THIRD][rank] += depth == 2;
        counts->channels[IN_RUN][rank] += depth && rank == above + 1;
        counts->channels[UNDER_HIGHER][rank] += rank < above;
        if (in_order && rank == top(pile) + depth) summary->run |= 1 << rank;
        if (depth < 2) summary->shallow |= 1 << rank;
        summary->rising = rising;
    }
    for (int start = 0; start < 16; start++) summary->from[start] = start <= top(pile) ? rising : 0;
    return summary;
}

static inline void add_summary(Summary *restrict sum, const Summary *restrict pile) {
    for (size_t i = 0; i < sizeof(Counts); i++)
        ((Byte *)&sum->counts)[i] += ((const Byte *)&pile->counts)[i];
    for (int start = 0; start < 16; start++) sum->from[start] |= pile->from[start];
    sum->run |= pile->run, sum->rising |= pile->rising, sum->shallow |= pile->shallow;
}

/* One team, with the hand and the first four piles of its seat in question. */
typedef struct {
    int card, size, hidden;
    Hand hand;
    const Pile *piles;
    int pile_count;
    Ranks in_hand, dug; /* These and `sum` are worked out by `write_team`. */
    Summary sum;
} Team;

static inline void write_hand_counts(Side *side, const Team *team, Ranks takes, Ranks dug) {
    Ranks free = playable(takes, dug), alone = playable(takes, team->in_hand), ways = 0;
    int stuck = 0, stuck_alone = 0;
    EACH_RANK(rank, team->in_hand) {
        int n = side->hand[rank] = copies(team->hand, rank);
        ways |= way_to(rank, takes);
        stuck += n * (~free >> rank & 1), stuck_alone += n * (~alone >> rank & 1);
    }
    ONE_HOT(side->hand_counts[0], hand_size(team->hand) - 1);
    ONE_HOT(side->hand_counts[1], stuck), ONE_HOT(side->hand_counts[2], stuck_alone);
    ONE_HOT(side->hand_counts[3], count(ways & ~dug));
}

static inline void write_side(Side *side, const Team *team, Ranks takes, bool waits) {
    static const int SIZES[] = {1, 2, 3, 5, 8, 12, 16};
    Ranks flow = team->sum.run | team->in_hand;
    Ranks dug = waits ? team->sum.rising | team->in_hand : team->dug;
    Ranks free = playable(takes, dug), lucky = playable(takes, dug | free);
    side->tally = team->sum.counts.tally;
    write_ranks(side->flow, flow), write_ranks(side->dug, dug), write_ranks(side->free, free);
    ONE_HOT(side->free_count, count(free));
    side->sizes[0] = count(free) / 2, side->sizes[1] = count(lucky) / 2;
    side->sizes[2] = count(playable(takes, dug | lucky)) / 2, side->sizes[3] = count(dug) / 2;
    if (team->hand) write_hand_counts(side, team, takes, dug);
    else ONE_HOT(side->hidden, team->hidden);
    for (int i = 0; i < 7; i++) side->size[i] = team->size <= SIZES[i];
    if ((side->unknown = team->card == UNKNOWN)) return;
    Ranks way = way_to(team->card, takes);
    side->card[team->card] = 1;
    ONE_HOT(side->way, count(way));
    ONE_HOT(side->lacking[0], count(way & ~flow));
    ONE_HOT(side->lacking[1], count(way & ~(team->sum.shallow | team->in_hand)));
    ONE_HOT(side->lacking[2], count(way & ~dug));
    ONE_HOT(side->lacking[3], team->card - bit_length(((1u << team->card) - 1) & ~flow));
}

static void write_outs(Detail *detail, const Team *team, Ranks takes, const Byte *unseen) {
    Ranks way = way_to(team->card, takes), dug = team->dug;
    int outs = 0;
    EACH_RANK(rank, way & ~dug ? playable(takes, dug) & ~dug : 0) {
        int missing = count(way & ~dig(takes, dug | 1u << rank, team->piles, team->pile_count));
        outs += !missing, detail->unseen_outs += !missing * unseen[rank];
        detail->halves += missing == 1;
    }
    ONE_HOT(detail->needed, !(way & ~dug) ? 0 : outs ? 1 : detail->halves ? 2 : 3);
    ONE_HOT(detail->outs, outs);
}

static inline void write_detail(Detail *detail, const Team *team, Ranks takes, bool waits) {
    static const int SIZES[] = {4, 6, 7, 9, 10, 11, 14, 18, 22, 30};
    const uint16_t *from = team->sum.from;
    Ranks dug = team->dug, reached = 0;
    if (!waits) dug = dig(takes, dug | playable(takes, dug), team->piles, team->pile_count);
    EACH_RANK(start, takes) reached |= playable(1u << start, from[start] | team->in_hand);
    memcpy(detail->channels, team->sum.counts.channels, OWN_TOP * RANKS);
    write_ranks(detail->channels[IN_ORDER], from[0] | team->in_hand);
    write_ranks(detail->channels[DUG], dug), write_ranks(detail->channels[REACHED], reached);
    ONE_HOT(detail->reached, count(reached) / 2);
    for (int i = 0; i < 10; i++) detail->size[i] = team->size <= SIZES[i];
    if (team->card == UNKNOWN) return;
    Ranks way = way_to(team->card, takes);
    int starts[] = {team->card - count(way), MAX(0, team->card - 3), MAX(0, team->card - 6)};
    for (int i = 0; i < 3; i++) {
        Ranks run = (1u << team->card) - (1u << starts[i]);
        ONE_HOT(detail->lacking[i], count(run & ~(from[starts[i]] | team->in_hand)));
    }
    ONE_HOT(detail->lacking[3], count(way & ~dug));
}

/* All of one team's inputs. `cards` are the magazine cards of the side to move and the other. */
static void write_team(Encoder *encoder, Inputs *inputs, bool waits, Team *team, Ranks takes,
                       const int *cards) {
    Side *side = &inputs->sides[waits];
    Detail *detail = &inputs->details[waits];
    *side = (Side){0}, *detail = (Detail){0};
    Summary sum = {0};
    for (int i = 0; i < 4; i++) add_summary(&sum, summary_of(encoder, team->piles[i]));
    memcpy(side->own_shape, sum.counts.tally.shape, SHAPE);
    memcpy(detail->channels[OWN_TOP], sum.counts.tally.depths[0], RANKS);
    for (int i = 4; i < team->pile_count; i++)
        add_summary(&sum, summary_of(encoder, team->piles[i]));
    team->sum = sum, team->in_hand = ranks(team->hand);
    team->dug = dig(takes, team->in_hand, team->piles, team->pile_count);
    write_side(side, team, takes, waits);
    write_detail(detail, team, takes, waits);
    if (!waits && team->card != UNKNOWN) write_outs(detail, team, takes, inputs->unseen);
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 5; j++)
            write_window(inputs->around[i][5 * waits + j], (Byte *)side + RANKS * j, cards[i]);
    for (int i = 0; i < CHANNELS; i++)
        write_window(inputs->details_around[waits][i], detail->channels[i], team->card);
}

/* The inputs that the mover's own cards don't change. `size` is what is left of its magazine. */
static void write_scene(Encoder *encoder, Inputs *inputs, int ends, const Position *outcome,
                        int stock, int size, const int *cards) {
    const View *view = encoder->view;
    *inputs = (Inputs){0};
    int total = 0, piles = 0;
    for (int rank = 0; rank < RANKS; rank++) total += MAX(0, view->unseen[rank]);
    total = MAX(1, total);
    inputs->takes_twice[0] = 1;
    for (int rank = 0; rank < RANKS; rank++) {
        inputs->unseen[rank] = MIN(5, (26 * MAX(0, view->unseen[rank]) + total / 2) / total);
        if (rank) inputs->takes_twice[rank] = outcome->centre[rank - 1] > 1;
        piles += outcome->centre[rank];
    }
    write_ranks(inputs->takes, outcome->takes);
    ONE_HOT(inputs->centre_piles, piles);
    inputs->players[view->players / 2 - 1] = 1, inputs->single = view->single;
    static const int STOCKS[] = {1, 5, 10, 20, 40}, LEADS[] = {1, 3, 6};
    for (int i = 0; i < 5; i++) inputs->stock[i] = stock < STOCKS[i];
    if (cards[0] != UNKNOWN) inputs->apart[(cards[1] - cards[0] + RANKS) % RANKS] = 1;
    int behind = ends ? view->their_size - size : size - view->their_size;
    for (int i = 0; i < 3; i++)
        inputs->lead[i] = behind >= LEADS[i], inputs->lead[3 + i] = behind <= -LEADS[i];

    static const int FINE_STOCKS[] = {3, 7, 13, 16, 25, 30, 50, 60, 75, 90};
    static const int FINE_LEADS[] = {2, 4, 5, 8, 11};
    for (int i = 0; i < 10; i++) inputs->fine_stock[i] = stock < FINE_STOCKS[i];
    for (int i = 0; i < 5; i++) {
        inputs->fine_lead[0][i] = behind >= FINE_LEADS[i];
        inputs->fine_lead[1][i] = behind <= -FINE_LEADS[i];
    }
    for (int i = 0, seat = ends + 1; i < 3 && seat < view->players; i++, seat++)
        inputs->later_hands[i][(view->hands[seat] > 0) + (view->hands[seat] == HAND_SIZE)] = 1;

    Team theirs = {
        .card = view->their_card, .size = view->their_size,
        .hidden = view->hands[1] ? view->hands[1] : MIN(HAND_SIZE, stock),
        .piles = view->their_piles, .pile_count = view->pile_count};
    write_team(encoder, inputs, !ends, &theirs, outcome->takes, cards);
    for (int i = 0; i < 2; i++) {
        write_window(inputs->around[i][10], inputs->takes, cards[i]);
        write_window(inputs->around[i][11], inputs->unseen, cards[i]);
    }
}

static void start_encoding(Encoder *encoder, const View *view) {
    encoder->view = view;
    for (int kind = 0; kind < 3; kind++) encoder->rows[kind].scene = 0;
}

/* The inputs of an outcome. They last until the next call for that `kind`. */
static const Inputs *encode(Encoder *encoder, int kind, const Position *outcome) {
    const View *view = encoder->view;
    Inputs *inputs = &encoder->rows[kind].inputs;
    int ends = kind == END, drawn = outcome->hand ? 0 : MIN(HAND_SIZE, outcome->stock);
    Team own = {
        .card = view->card, .size = view->size, .hidden = drawn, .hand = outcome->hand,
        .piles = outcome->piles, .pile_count = view->pile_count};
    if (kind == MAGAZINE) own.card = UNKNOWN, own.size--;
    int cards[2], stock = outcome->stock - drawn;
    cards[ends] = own.card, cards[!ends] = view->their_card;
    uint64_t scene = centre_key(outcome) + stock;
    if (scene != encoder->rows[kind].scene)
        write_scene(encoder, inputs, ends, outcome, stock, own.size, cards);
    encoder->rows[kind].scene = scene;
    write_team(encoder, inputs, ends, &own, outcome->takes, cards);
    return inputs;
}
