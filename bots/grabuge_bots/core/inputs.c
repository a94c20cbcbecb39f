/* The network's inputs. inputs.h says what each is. */
#include "inputs.h"

enum { UNKNOWN = RANKS }; /* a magazine card that is not yet turned up */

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
    uint32_t cards = pile.top, slot = cards * 0x9E3779B1 >> 23;
    Summary *summary = &encoder->piles[slot];
    if (summary->key == ~cards) return summary;
    *summary = (Summary){.key = ~cards};
    Counts *counts = &summary->counts;
    counts->tally.shape[SHAPE - 4 + MIN(pile.height, 3)] = 1;
    Ranks rising = 0;
    bool in_order = true;
    for (int depth = 0, above = -1; cards; depth++, above = (int)(cards & 15) - 1, cards >>= 4) {
        int rank = (int)(cards & 15) - 1;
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
        if (in_order && rank == pile_card(pile, 0) + depth) summary->run |= 1 << rank;
        if (depth < 2) summary->shallow |= 1 << rank;
        summary->rising = rising;
    }
    for (int start = 0; start < 16; start++) summary->from[start] = start <= pile_card(pile, 0) ? rising : 0;
    return summary;
}

static inline void add_summary(Summary *restrict sum, const Summary *restrict pile) {
    for (size_t i = 0; i < sizeof(Counts); i++)
        ((Byte *)&sum->counts)[i] += ((const Byte *)&pile->counts)[i];
    for (int start = 0; start < 16; start++) sum->from[start] |= pile->from[start];
    sum->run |= pile->run, sum->rising |= pile->rising, sum->shallow |= pile->shallow;
}

/* The sum of the partners' piles, which no discard changes. */
static const Summary *partners_summary(Encoder *encoder, const Pile *piles, int count) {
    struct Partners *last = &encoder->partners[piles == encoder->turn->their_piles];
    uint32_t differs = last->count ^ count;
    for (int i = SEAT_PILES; i < count; i++) differs |= last->tops[i] ^ piles[i].top;
    if (!differs) return &last->sum;
    Summary sum = {0};
    for (int i = SEAT_PILES; i < count; i++)
        add_summary(&sum, summary_of(encoder, piles[i])), last->tops[i] = piles[i].top;
    last->sum = sum, last->count = count;
    return &last->sum;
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
        int n = side->hand[rank] = hand_copies(team->hand, rank);
        ways |= way_to(rank, takes);
        stuck += n * (~free >> rank & 1), stuck_alone += n * (~alone >> rank & 1);
    }
    ONE_HOT(side->hand_counts[0], hand_size(team->hand) - 1);
    ONE_HOT(side->hand_counts[1], stuck), ONE_HOT(side->hand_counts[2], stuck_alone);
    ONE_HOT(side->hand_counts[3], rank_count(ways & ~dug));
}

static inline void write_side(Side *side, const Team *team, Ranks takes, bool waits) {
    static const int SIZES[] = {1, 2, 3, 5, 8, 12, 16};
    Ranks flow = team->sum.run | team->in_hand;
    Ranks dug = waits ? team->sum.rising | team->in_hand : team->dug;
    Ranks free = playable(takes, dug), lucky = playable(takes, dug | free);
    side->tally = team->sum.counts.tally;
    write_ranks(side->flow, flow), write_ranks(side->dug, dug), write_ranks(side->free, free);
    ONE_HOT(side->free_count, rank_count(free));
    side->sizes[0] = rank_count(free) / 2, side->sizes[1] = rank_count(lucky) / 2;
    side->sizes[2] = rank_count(playable(takes, dug | lucky)) / 2, side->sizes[3] = rank_count(dug) / 2;
    if (team->hand) write_hand_counts(side, team, takes, dug);
    else ONE_HOT(side->hidden, team->hidden);
    for (int i = 0; i < 7; i++) side->size[i] = team->size <= SIZES[i];
    if ((side->unknown = team->card == UNKNOWN)) return;
    Ranks way = way_to(team->card, takes);
    side->card[team->card] = 1;
    ONE_HOT(side->way, rank_count(way));
    ONE_HOT(side->lacking[0], rank_count(way & ~flow));
    ONE_HOT(side->lacking[1], rank_count(way & ~(team->sum.shallow | team->in_hand)));
    ONE_HOT(side->lacking[2], rank_count(way & ~dug));
    ONE_HOT(side->lacking[3], team->card - 1 - highest_rank(((1u << team->card) - 1) & ~flow));
}

static void write_outs(Detail *detail, const Team *team, Ranks takes, const Byte *unseen) {
    Ranks way = way_to(team->card, takes), dug = team->dug;
    int outs = 0;
    EACH_RANK(rank, way & ~dug ? playable(takes, dug) & ~dug : 0) {
        int missing = rank_count(way & ~dig(takes, dug | 1u << rank, team->piles, team->pile_count));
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
    ONE_HOT(detail->reached, rank_count(reached) / 2);
    for (int i = 0; i < 10; i++) detail->size[i] = team->size <= SIZES[i];
    if (team->card == UNKNOWN) return;
    Ranks way = way_to(team->card, takes);
    int starts[] = {team->card - rank_count(way), MAX(0, team->card - 3), MAX(0, team->card - 6)};
    for (int i = 0; i < 3; i++) {
        Ranks run = (1u << team->card) - (1u << starts[i]);
        ONE_HOT(detail->lacking[i], rank_count(run & ~(from[starts[i]] | team->in_hand)));
    }
    ONE_HOT(detail->lacking[3], rank_count(way & ~dug));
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
    add_summary(&sum, partners_summary(encoder, team->piles, team->pile_count));
    team->sum = sum, team->in_hand = hand_ranks(team->hand);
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
static void write_scene(Encoder *encoder, Inputs *inputs, int ends, const Outcome *outcome,
                        int stock, int size, const int *cards) {
    const Turn *turn = encoder->turn;
    const View *view = turn->view;
    int players = view->rules.players;
    *inputs = (Inputs){0};
    int total = 0, piles = 0;
    for (int rank = 0; rank < RANKS; rank++) total += MAX(0, encoder->unseen[rank]);
    total = MAX(1, total);
    inputs->takes_twice[0] = 1;
    for (int rank = 0; rank < RANKS; rank++) {
        inputs->unseen[rank] = MIN(5, (26 * MAX(0, encoder->unseen[rank]) + total / 2) / total);
        if (rank) inputs->takes_twice[rank] = outcome->centre.tops[rank - 1] > 1;
        piles += outcome->centre.tops[rank];
    }
    write_ranks(inputs->takes, outcome->centre.takes);
    ONE_HOT(inputs->centre_piles, piles);
    inputs->players[players / 2 - 1] = 1, inputs->single = view->rules.single_discard;
    static const int STOCKS[] = {1, 5, 10, 20, 40}, LEADS[] = {1, 3, 6};
    for (int i = 0; i < 5; i++) inputs->stock[i] = stock < STOCKS[i];
    if (cards[0] != UNKNOWN) inputs->apart[(cards[1] - cards[0] + RANKS) % RANKS] = 1;
    int behind = ends ? turn->their_size - size : size - turn->their_size;
    for (int i = 0; i < 3; i++)
        inputs->lead[i] = behind >= LEADS[i], inputs->lead[3 + i] = behind <= -LEADS[i];

    static const int FINE_STOCKS[] = {3, 7, 13, 16, 25, 30, 50, 60, 75, 90};
    static const int FINE_LEADS[] = {2, 4, 5, 8, 11};
    for (int i = 0; i < 10; i++) inputs->fine_stock[i] = stock < FINE_STOCKS[i];
    for (int i = 0; i < 5; i++) {
        inputs->fine_lead[0][i] = behind >= FINE_LEADS[i];
        inputs->fine_lead[1][i] = behind <= -FINE_LEADS[i];
    }
    for (int i = 0, later = ends + 1; i < 3 && later < players; i++, later++) {
        int held = view->hand_sizes[(view->seat + later) % players];
        inputs->later_hands[i][(held > 0) + (held == HAND_SIZE)] = 1;
    }

    int next_hand = view->hand_sizes[(view->seat + 1) % players];
    Team theirs = {
        .card = turn->their_card, .size = turn->their_size, .hand = encoder->their_hand,
        .hidden = next_hand ? next_hand : MIN(HAND_SIZE, stock),
        .piles = turn->their_piles, .pile_count = turn->pile_count};
    write_team(encoder, inputs, !ends, &theirs, outcome->centre.takes, cards);
    for (int i = 0; i < 2; i++) {
        write_window(inputs->around[i][10], inputs->takes, cards[i]);
        write_window(inputs->around[i][11], inputs->unseen, cards[i]);
    }
}

void encoder_start(Encoder *encoder, const Turn *turn) {
    const View *view = turn->view;
    int *unseen = encoder->unseen, in_centre = 0;
    for (int rank = KING; rank >= ACE; rank--) {
        in_centre += view->centre.tops[rank];
        unseen[rank] = 4 * decks_of(&view->rules) - in_centre - hand_copies(view->hand, rank);
    }
    unseen[turn->card]--, unseen[turn->their_card]--;
    for (int i = 0; i < SEAT_PILES * view->rules.players; i++)
        for (int j = 0; j < view->piles[i].size; j++) unseen[view->piles[i].ranks[j]]--;
    encoder->turn = turn;
    for (int kind = 0; kind < 3; kind++) encoder->rows[kind].scene = 0;
}

const Inputs *encode(Encoder *encoder, const Outcome *outcome) {
    const Turn *turn = encoder->turn;
    int kind = outcome->kind, ends = kind == OUTCOME_END;
    int drawn = outcome->hand ? 0 : MIN(HAND_SIZE, outcome->stock);
    Inputs *inputs = &encoder->rows[kind].inputs;
    Team own = {
        .card = turn->card, .size = turn->size, .hidden = drawn, .hand = outcome->hand,
        .piles = outcome->piles, .pile_count = turn->pile_count};
    if (kind == OUTCOME_MAGAZINE) own.card = UNKNOWN, own.size--;
    int cards[2], stock = outcome->stock - drawn;
    cards[ends] = own.card, cards[!ends] = turn->their_card;
    uint64_t scene = centre_key(&outcome->centre) + stock;
    if (scene != encoder->rows[kind].scene)
        write_scene(encoder, inputs, ends, outcome, stock, own.size, cards);
    encoder->rows[kind].scene = scene;
    write_team(encoder, inputs, ends, &own, outcome->centre.takes, cards);
    return inputs;
}
