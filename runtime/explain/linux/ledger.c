#include "runtime/explain/linux/parts.h"
#include "scanner/base/memory.h"

enum { LONGEST_SEARCH = 256 };

static struct ls_ledger_entry *fill(struct ls_ledger_slot *slot)
{
    size_t size = LS_LEDGER_CHUNK * sizeof(struct ls_ledger_entry);
    struct ls_ledger_entry *fresh = ls_memory_permanent(size), *first = NULL;
    return !fresh || atomic_compare_exchange_strong(&slot->chunk, &first, fresh) ? fresh : first;
}

struct ls_ledger_entry *ls_ledger_entry_of(uintptr_t address, size_t size, bool create)
{
    unsigned level = ls_ledger_level(size);
    uint64_t granule = address >> ls_ledger_shift(level), key = ls_ledger_key(level, granule);
    for (size_t tried = 0, at = ls_ledger_first_slot(key); tried < LONGEST_SEARCH; tried++, at++) {
        struct ls_ledger_slot *slot = &ls_desk.ledger[at % LS_LEDGER_SLOTS];
        uint64_t found = slot->key;
        if (!found && !create)
            return NULL;
        if (!found && atomic_compare_exchange_strong(&slot->key, &found, key))
            found = key;
        if (found != key)
            continue;
        struct ls_ledger_entry *chunk = slot->chunk;
        if (!chunk && create)
            chunk = fill(slot);
        return chunk ? &chunk[granule % LS_LEDGER_CHUNK] : NULL;
    }
    return NULL;
}
