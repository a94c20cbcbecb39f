/* What the core's own files share. */
#pragma once
#include <stdlib.h>
#include <string.h>

#include "grabuge.h"

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline int decks_of(const Rules *rules) { return rules->players == 8 ? 4 : 3; }

/* Where the `index`th of a team's piles is in a View, counting from those of `seat`. */
static inline int pile_place(const View *view, int seat, int index) {
    int owner = seat + index / SEAT_PILES * 2, players = view->rules.players;
    return (owner < players ? owner : owner - players) * SEAT_PILES + index % SEAT_PILES;
}

/* The finalizer of SplitMix64: a hash, and a random number when given a counter. */
static inline uint64_t mix(uint64_t x) {
    x += 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
}

static inline uint64_t centre_key(const Centre *centre) {
    uint64_t halves[2];
    memcpy(halves, centre->tops, sizeof halves);
    return mix(mix(halves[0]) + halves[1]);
}

/* text.c */

int rank_named(char name);                                  /* or NO_RANK */
const char *cards_parse(Cards *cards, const char *text);    /* returns where the cards end */
char *hand_text(Hand hand, char *text);                     /* returns the end of the text */
char *centre_text(const Centre *centre, char *text);

/* shuffle.c */

void seed_set(Seed *seed, const char *text);
uint64_t seed_derive(const Seed *seed, const char *label); /* the protocol's `derive`, to 64 bits */

/* Shuffle as docs/rules.md says, as far as to settle the first `take` cards. */
void shuffle(uint8_t *cards, int size, int take, const Seed *seed, const char *label);

/* lists.c: growing arrays, a hash table and a sort */

#define LIST(type) struct { type *items; int count, room; }

/* Make room for `more` items beyond the list's count. False if there is no memory. */
#define RESERVE(list, more) \
    ((list).count + (more) <= (list).room || \
     list_grow(&(list).items, &(list).room, (list).count + (more), sizeof *(list).items))

bool list_grow(void *items, int *room, int needed, size_t size);

/* From 64-bit hashes to numbers. It starts as zeros, and is emptied by starting a new epoch. */
typedef struct {
    struct Slot { uint64_t key; uint32_t epoch; int number; } *slots;
    uint32_t epoch;
    int size, count;
} Table;

void table_clear(Table *table);
bool table_grow(Table *table, int needed);

static inline bool table_reserve(Table *table, int more) {
    return 2 * (table->count + more) <= table->size || table_grow(table, table->count + more);
}

/* The key's number. Keys are numbered from 0 as they come. Reserve room first. */
static inline int table_number(Table *table, uint64_t key) {
    for (uint64_t i = key;; i++) {
        struct Slot *slot = &table->slots[i & (uint64_t)(table->size - 1)];
        if (slot->epoch != table->epoch) *slot = (struct Slot){key, table->epoch, table->count++};
        if (slot->key == key) return slot->number;
    }
}

static inline bool table_is_new(Table *table, uint64_t key) {
    int next = table->count;
    return table_number(table, key) == next;
}

typedef struct {
    double merit;
    int index, place; /* `place` is the sort's own */
} Ranked;

/* Put the `most` items of highest merit first, equals in their old order. Returns how many. */
int keep_best(Ranked *items, int count, int most);
