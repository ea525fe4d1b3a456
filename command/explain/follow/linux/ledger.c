/* Reads the process's ledger of live blocks. */
#include "command/base/must.h"
#include "command/explain/follow/linux/pursuit.h"

enum { LAST_SMALL_LEVEL = 2 };

/* A chunk never moves, so one that has been found is remembered. */
static uintptr_t chunk_of(struct ls_followed *process, uint64_t key)
{
    uint32_t known = ls_map_get(&process->ledger_slots, key);
    if (known != LS_NONE)
        return process->ledger_chunks.items[known];
    for (size_t at = ls_ledger_first_slot(key), tried = 0; tried < LS_LEDGER_SLOTS; tried++) {
        struct ls_ledger_slot slot = {0};
        ls_remote_read(&process->remote,
                       (uintptr_t)(process->desk.ledger + (at + tried) % LS_LEDGER_SLOTS), &slot,
                       sizeof slot);
        if (slot.key == key && slot.chunk) {
            struct ls_arena *arena = process->follow->arena;
            ls_must_intern(&process->ledger_slots, arena, key, process->ledger_chunks.count);
            LS_MUST_PUSH(arena, &process->ledger_chunks, (uintptr_t)slot.chunk);
        }
        if (!slot.key || slot.key == key)
            return (uintptr_t)slot.chunk;
    }
    return 0;
}

static struct ls_ledger_entry entry_at(struct ls_ledger_reader *reader, unsigned level,
                                       uint64_t granule)
{
    __auto_type window = &reader->windows[level];
    uint64_t size = LS_COUNT_OF(window->entries);
    if (window->number_plus_one != granule / size + 1) {
        window->number_plus_one = granule / size + 1;
        uintptr_t chunk = chunk_of(reader->process, ls_ledger_key(level, granule));
        uint64_t first = ls_align_down(granule, size) % LS_LEDGER_CHUNK;
        memset(window->entries, 0, sizeof window->entries);
        if (chunk)
            ls_remote_read(&reader->process->remote, chunk + first * sizeof *window->entries,
                           window->entries, sizeof window->entries);
    }
    return window->entries[granule % size];
}

struct ls_ledger_answer ls_ledger_look_up(struct ls_ledger_reader *reader, uintptr_t address)
{
    struct ls_ledger_answer answer = {0};
    for (unsigned level = 0; level < LS_LEDGER_LEVELS; level++) {
        uint64_t last = address >> ls_ledger_shift(level);
        for (uint64_t back = 0; back <= ls_min(LS_LEDGER_REACH, last); back++) {
            struct ls_ledger_entry entry = entry_at(reader, level, last - back);
            struct ls_range block = ls_ledger_block(level, last - back, ls_ledger_note(entry));
            if (ls_ledger_site(entry) && ls_range_has(block, address))
                return (struct ls_ledger_answer){block, ls_ledger_site(entry), true};
            answer.is_among_blocks |= ls_ledger_site(entry) && level <= LAST_SMALL_LEVEL;
        }
    }
    return answer;
}

void ls_read_site(struct ls_followed *process, uint32_t site, struct ls_seen_stack *stack)
{
    struct ls_remote *remote = &process->remote;
    uintptr_t code[LS_SITE_DEPTH + 1] = {0};
    uintptr_t list = ls_remote_word(remote, (uintptr_t)(process->desk.sites + site) +
                                                offsetof(struct ls_site, code));
    ls_remote_read(remote, list, code, LS_SITE_DEPTH * sizeof *code);
    for (stack->depth = 0; code[stack->depth]; stack->depth++)
        stack->spots[stack->depth] = ls_remote_spot(remote, code[stack->depth]);
}
