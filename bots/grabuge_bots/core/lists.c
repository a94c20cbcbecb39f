/* Growing arrays, a hash table and a sort. */
#include "internal.h"

enum { SMALL_TABLE = 512, LARGE_TABLE = 8192, FEW = 48 };

bool list_grow(void *items, int *room, int needed, size_t size) {
    void *old;
    memcpy(&old, items, sizeof old);
    void *grown = needed < 1 << 29 ? realloc(old, 2 * (size_t)needed * size) : NULL;
    if (!grown) return false;
    memcpy(items, &grown, sizeof grown);
    *room = 2 * needed;
    return true;
}

void table_clear(Table *table) {
    table->count = 0;
    if (++table->epoch && table->size < LARGE_TABLE) return;
    free(table->slots); /* A small table stays in the processor's cache. */
    *table = (Table){0};
}

bool table_grow(Table *table, int needed) {
    Table grown = {.epoch = 1, .size = SMALL_TABLE};
    if (needed >= 1 << 28) return false;
    while (grown.size < 2 * needed) grown.size *= 2;
    if (!(grown.slots = calloc(grown.size, sizeof *grown.slots))) return false;
    for (int i = 0; i < table->size; i++)
        if (table->slots[i].epoch == table->epoch) {
            grown.count = table->slots[i].number;
            table_number(&grown, table->slots[i].key);
        }
    grown.count = table->count;
    free(table->slots);
    *table = grown;
    return true;
}

static int by_merit(const void *first, const void *second) {
    const Ranked *a = first, *b = second;
    return a->merit > b->merit ? -1 : a->merit < b->merit ? 1 : a->place - b->place;
}

int keep_best(Ranked *items, int count, int most) {
    most = MIN(most, count);
    if (most > FEW) {
        for (int i = 0; i < count; i++) items[i].place = i;
        qsort(items, count, sizeof *items, by_merit);
        return most;
    }
    for (int i = 1; i < count; i++) {
        Ranked item = items[i];
        int place = MIN(i, most);
        for (; place && items[place - 1].merit < item.merit; place--) items[place] = items[place - 1];
        items[place] = item;
    }
    return most;
}
