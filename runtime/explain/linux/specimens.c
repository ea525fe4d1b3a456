/* After the first run's check: picks one block of each direct leak for later runs to follow. */
#include "runtime/explain/linux/parts.h"
#include "scanner/base/map.h"
#include "scanner/pages/mappings.h"

enum { COUNTED_BYTES = 512, LARGEST_COUNT = 1 << 20, SMALL_COUNT = 16 };

/* The pointers among the leaks, turned round. */
struct referrers {
    size_t *first; /* By leak, with one more that ends the last. */
    uint32_t *leaks;
    bool *is_listed;
};

typedef LS_VECTOR(uint32_t) members;

static struct ls_ledger_entry entry_of(const struct ls_leak *leak)
{
    const struct ls_ledger_entry *entry = ls_ledger_entry_of(leak->address, leak->size, false);
    return entry ? *entry : (struct ls_ledger_entry){0};
}

static bool find_referrers(struct referrers *referrers, const struct ls_leaks *leaks,
                           struct ls_arena *arena)
{
    size_t *first = referrers->first = LS_NEW(arena, size_t, leaks->count + 1);
    referrers->leaks = LS_NEW(arena, uint32_t, leaks->edges.count);
    referrers->is_listed = LS_NEW(arena, bool, leaks->count);
    if (arena->failed)
        return false;
    LS_FOR_EACH (target, &leaks->edges)
        first[*target]++;
    for (size_t at = 1; at <= leaks->count; at++)
        first[at] += first[at - 1];
    for (uint32_t at = 0; at < leaks->count; at++)
        for (size_t edge = leaks->items[at].first_edge; edge < leaks->items[at + 1].first_edge;
             edge++)
            referrers->leaks[--first[leaks->edges.items[edge]]] = at;
    return true;
}

/* Only its own cycle leads to a direct leak, so all that leads to it is that cycle. */
static members members_of(uint32_t leak, const struct ls_leaks *leaks, struct referrers *referrers,
                          struct ls_arena *arena)
{
    members found = {0};
    LS_PUSH(arena, &found, leak);
    if (!leaks->items[leak].stands_for_cycle ||
        (!referrers->first && !find_referrers(referrers, leaks, arena)))
        return found;
    referrers->is_listed[leak] = true;
    for (size_t at = 0; at < found.count && !arena->failed; at++) {
        uint32_t member = found.items[at];
        for (size_t edge = referrers->first[member]; edge < referrers->first[member + 1]; edge++) {
            uint32_t referrer = referrers->leaks[edge];
            if (!referrers->is_listed[referrer])
                LS_PUSH(arena, &found, referrer);
            referrers->is_listed[referrer] = true;
        }
    }
    return found;
}

/* The upper half of a pointer is a small number too. */
static bool may_be_count(const uint32_t *halves, size_t at, size_t count, uint32_t largest)
{
    bool ends_pointer = at % 2 && halves[at] > SMALL_COUNT && halves[at - 1] > LARGEST_COUNT;
    return at < count && halves[at] && halves[at] <= largest && !ends_pointer;
}

static void add_count_words(struct ls_specimen *specimen, uint32_t member,
                            const struct ls_leak *leak, uint32_t largest)
{
    const uint32_t *halves = (const uint32_t *)leak->address;
    size_t count = ls_min(leak->size, COUNTED_BYTES) / sizeof *halves;
    if (!count || !ls_is_readable(leak->address) || !ls_is_readable((uintptr_t)&halves[count - 1]))
        return;
    for (size_t at = 0; at < count && specimen->count_words < LS_MOST_COUNT_WORDS; at += 2) {
        struct ls_count_word word = {member, (uint32_t)(at * sizeof *halves)};
        bool is_new = true;
        for (uint32_t known = 0; known < specimen->count_words; known++)
            is_new &= specimen->words[known].member != member ||
                      specimen->words[known].offset != word.offset;
        if (is_new && (may_be_count(halves, at, count, largest) ||
                       (at + 1 < count && may_be_count(halves, at + 1, count, largest))))
            specimen->words[specimen->count_words++] = word;
    }
}

static bool enter_births(struct ls_specimen *specimen, const struct ls_leaks *leaks, members found)
{
    if (found.count > LS_MOST_MEMBERS || ls_casebook->birth_count > LS_MOST_BIRTHS)
        return false;
    specimen->first_birth = atomic_fetch_add(&ls_casebook->birth_count, (uint32_t)found.count);
    if (specimen->first_birth + found.count > LS_MOST_BIRTHS)
        return false;
    for (size_t at = 0; at < found.count; at++) {
        struct ls_ledger_entry entry = entry_of(&leaks->items[found.items[at]]);
        if (!ls_ledger_site(entry))
            return false;
        const struct ls_site *site = &ls_desk.sites[ls_ledger_site(entry)];
        ls_casebook->births[specimen->first_birth + at] =
            (struct ls_birth){.stack = site->stack,
                              .thread = ls_site_thread(site),
                              .ordinal = (uint32_t)ls_ledger_note(entry)};
    }
    return true;
}

static void enter_specimen(const struct ls_leaks *leaks, members found)
{
    struct ls_specimen specimen = {
        .stack = ls_desk.sites[ls_ledger_site(entry_of(&leaks->items[*found.items]))].stack,
        .command = ls_command_key};
    if (enter_births(&specimen, leaks, found))
        specimen.members = (uint32_t)found.count;
    static const uint32_t bounds[] = {1, SMALL_COUNT, LARGEST_COUNT};
    for (size_t bound = 0; bound < LS_COUNT_OF(bounds); bound++)
        for (uint32_t at = 0; at < ls_min(specimen.members, LS_COUNTED_MEMBERS); at++)
            add_count_words(&specimen, at, &leaks->items[found.items[at]], bounds[bound]);
    uint32_t at = ls_casebook->specimen_count++;
    if (at < LS_MOST_SPECIMENS)
        ls_casebook->specimens[at] = specimen;
}

/* The earliest block of a stack is the likeliest to come again in a run that differs. */
void ls_enter_specimens(const struct ls_leaks *leaks, struct ls_arena *arena)
{
    struct ls_map by_stack = {0};
    members chosen = {0};
    LS_FOR_EACH (index, &leaks->order) {
        const struct ls_leak *leak = &leaks->items[*index];
        if (leak->owner != *index || !ls_ledger_site(entry_of(leak)))
            continue;
        uint32_t at = ls_map_get(&by_stack, leak->stack);
        if (at == LS_NONE && LS_PUSH(arena, &chosen, *index))
            ls_map_put(&by_stack, arena, leak->stack, (uint32_t)chosen.count - 1);
        else if (at < chosen.count && ls_ledger_note(entry_of(leak)) <
                                          ls_ledger_note(entry_of(&leaks->items[chosen.items[at]])))
            chosen.items[at] = *index;
    }
    struct referrers referrers = {0};
    LS_FOR_EACH (leak, &chosen) {
        members found = members_of(*leak, leaks, &referrers, arena);
        if (!arena->failed)
            enter_specimen(leaks, found);
    }
}
