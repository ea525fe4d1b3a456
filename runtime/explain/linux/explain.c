#include <fcntl.h>
#include <sys/mman.h>

#include "runtime/explain/linux/parts.h"
#include "runtime/options/settings.h"
#include "scanner/base/linux/syscall.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"

bool ls_explaining;
struct ls_casebook *ls_casebook;
struct ls_desk ls_desk;
uint64_t ls_command_key;

static _Atomic uint32_t members_born[LS_MOST_CASES];
static uint32_t member_count;
static bool is_following;

/* Set for the address of every member, so that a free seldom has to read the ledger. */
static bool *may_be_member(uintptr_t address)
{
    static bool by_hash[1 << 16];
    return &by_hash[address * 0x9e3779b97f4a7c15U >> 48];
}

static struct ls_casebook *map_casebook(const char *path)
{
    int fd = ls_system_open(path, O_RDWR, 0);
    if (fd < 0)
        return NULL;
    struct ls_file_status status;
    long mapped = ls_system_status(fd, &status) == 0 && status.size == sizeof *ls_casebook
                      ? ls_syscall(SYS_mmap, 0, status.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd)
                      : -1;
    ls_system_close(fd);
    struct ls_casebook *book = ls_syscall_failed(mapped) ? NULL : (struct ls_casebook *)mapped;
    return book && !strcmp(book->tag, LS_CASEBOOK_TAG) ? book : NULL;
}

void ls_explain_start(char *const *environment)
{
    static const char prefix[] = LS_CASEBOOK_VARIABLE "=";
    while (*environment && strncmp(*environment, prefix, sizeof prefix - 1) != 0)
        environment++;
    if (!*environment || !(ls_casebook = map_casebook(*environment + sizeof prefix - 1)))
        return;
    ls_command_key =
        ls_hash_bytes(ls_settings.command_line, strlen(ls_settings.command_line), 0) | 1;
    is_following = ls_casebook->is_following;
    member_count = is_following ? ls_casebook->birth_count : 0;
    ls_desk.self = (uintptr_t)&ls_desk;
    ls_desk.casebook = (uintptr_t)ls_casebook;
    ls_desk.pid = ls_system_pid();
    ls_desk.tracer = ls_casebook->tracer;
    ls_desk.members = ls_memory_map((2 * (size_t)member_count + 1) * sizeof *ls_desk.members);
    ls_desk.sorted_members = ls_desk.members + member_count;
    ls_desk.ledger = ls_memory_map(LS_LEDGER_SLOTS * sizeof *ls_desk.ledger);
    ls_desk.own_mappings = ls_memory_registry(&ls_desk.own_mapping_count);
    ls_explaining = ls_desk.members && ls_desk.ledger && ls_sites_open();
}

static struct ls_range range_of(const struct ls_block *block)
{
    return (struct ls_range){block->address, block->address + ls_max(block->size, 1)};
}

static LS_NOINLINE void pass_checkpoint(uint32_t stack)
{
    if (!--ls_desk.countdown)
        ls_call_tracer((struct ls_desk_call){.kind = LS_CALL_CHECKPOINT}, stack);
}

static int64_t countdown(void)
{
    return atomic_load_explicit(&ls_desk.countdown, memory_order_relaxed);
}

static void take_as_member(const struct ls_birth *birth, const struct ls_block *block,
                           struct ls_ledger_entry *entry)
{
    const struct ls_wanted_case *wanted = &ls_casebook->cases[birth->case_index];
    struct ls_range *member = &ls_desk.members[wanted->first_member + birth->member];
    uintptr_t vacant = 0;
    if ((wanted->command && wanted->command != ls_command_key) ||
        ls_desk.is_closed[birth->case_index] ||
        !atomic_compare_exchange_strong((_Atomic uintptr_t *)&member->start, &vacant,
                                        block->address))
        return;
    *member = range_of(block);
    *may_be_member(block->address) = true;
    entry->word |= LS_LEDGER_MEMBER;
    bool is_complete = ++members_born[birth->case_index] == wanted->members;
    if (is_complete || birth->member < LS_COUNTED_MEMBERS)
        ls_call_tracer((struct ls_desk_call){.kind = LS_CALL_BORN,
                                             .case_index = birth->case_index,
                                             .member = birth->member,
                                             .is_complete = is_complete,
                                             .block = range_of(block),
                                             .site = ls_ledger_site(*entry)},
                       block->stack);
}

/* A site's births follow each other, after those for any thread and those of other threads. */
static LS_NOINLINE void look_for_birth(struct ls_site *site, uint32_t ordinal,
                                       const struct ls_block *block, struct ls_ledger_entry *entry)
{
    bool moves_on = true;
    for (uint32_t at = site->wanted; at < member_count; at++) {
        const struct ls_birth *birth = &ls_casebook->births[at];
        bool is_ours = birth->thread == ls_site_thread(site);
        if (birth->stack != site->stack || birth->thread > ls_site_thread(site)) {
            site->wanted = moves_on ? LS_NONE : site->wanted;
            return;
        }
        if (moves_on)
            site->wanted = at;
        if (is_ours && birth->ordinal > ordinal)
            return;
        moves_on &= birth->thread != LS_ANY_THREAD;
        if (birth->thread == LS_ANY_THREAD || (is_ours && birth->ordinal == ordinal))
            take_as_member(birth, block, entry);
    }
}

void ls_explain_allocated(const struct ls_block *block)
{
    uint32_t number = ls_site_of(block->stack);
    struct ls_ledger_entry *entry = ls_ledger_entry_of(block->address, block->size, true);
    if (!entry)
        return;
    struct ls_site *site = &ls_desk.sites[number];
    uint32_t ordinal = site->count++;
    if (!is_following) {
        *entry = ls_ledger_entry(number, ordinal);
        return;
    }
    *entry = ls_ledger_entry(
        number, ls_ledger_extent(ls_ledger_level(block->size), block->address, block->size));
    if (countdown() > 0)
        pass_checkpoint(block->stack);
    if (number && site->wanted != LS_NONE)
        look_for_birth(site, ordinal, block, entry);
}

static bool is_member(const struct ls_block *block, const struct ls_ledger_entry *entry)
{
    return *may_be_member(block->address) && (entry->word & LS_LEDGER_MEMBER);
}

static LS_NOINLINE void drop_member(uintptr_t address, uint32_t stack)
{
    for (uint32_t index = 0; index < ls_casebook->case_count; index++) {
        const struct ls_wanted_case *wanted = &ls_casebook->cases[index];
        struct ls_range *members = &ls_desk.members[wanted->first_member];
        for (uint32_t member = 0; member < wanted->members; member++) {
            if (members[member].start != address)
                continue;
            ls_call_tracer((struct ls_desk_call){.kind = LS_CALL_FREED, .case_index = index},
                           stack);
            members_born[index]--;
            members[member].start = 0;
        }
    }
}

/* The block of a realloc has gone by now, and cannot be read. */
LS_INLINE bool is_holder(const struct ls_desk_trail *trail, struct ls_range block, bool is_readable)
{
    if (ls_range_has(block, trail->slot))
        return true;
    uintptr_t case_plus_one = trail->case_plus_one;
    if (!case_plus_one || !is_readable)
        return false;
    struct ls_wanted_case wanted = ls_casebook->cases[case_plus_one - 1];
    const struct ls_range *members = ls_desk.sorted_members + wanted.first_member;
    for (uintptr_t at = block.start; at + sizeof at <= block.end; at += sizeof at)
        if (ls_points_into(members, wanted.members, *(const uintptr_t *)at))
            return true;
    return false;
}

bool ls_explain_freed_quietly(const struct ls_block *block)
{
    if (!is_following)
        return true;
    struct ls_ledger_entry *entry = ls_ledger_entry_of(block->address, block->size, false);
    if (!entry)
        return true;
    for (unsigned at = 0; at < LS_MOST_TRAILS; at++)
        if (is_holder(&ls_desk.trails[at], range_of(block), true))
            return false;
    if (is_member(block, entry) || countdown() > 0)
        return false;
    *entry = (struct ls_ledger_entry){0};
    return true;
}

void ls_explain_freed(const struct ls_thread *thread, const struct ls_block *block,
                      uint32_t freeing_stack)
{
    struct ls_ledger_entry *entry =
        is_following ? ls_ledger_entry_of(block->address, block->size, false) : NULL;
    if (!entry)
        return;
    struct ls_desk_call call = {
        .kind = LS_CALL_HOLDER_FREED, .block = range_of(block), .site = ls_ledger_site(*entry)};
    if (is_member(block, entry))
        drop_member(block->address, freeing_stack);
    *entry = (struct ls_ledger_entry){0};
    if (!ls_desk.is_traced)
        return;
    for (unsigned at = 0; at < LS_MOST_TRAILS; at++)
        call.trails |= (uint32_t)is_holder(&ls_desk.trails[at], call.block, !thread->resizing)
                       << at;
    if (call.trails)
        ls_call_tracer(call, freeing_stack);
    else if (countdown() > 0)
        pass_checkpoint(freeing_stack);
}

/* A child answers only for the blocks that it allocates itself. */
void ls_explain_after_fork(void)
{
    for (uint32_t index = 0; index < ls_casebook->case_count; index++) {
        const struct ls_wanted_case *wanted = &ls_casebook->cases[index];
        if (atomic_exchange(&members_born[index], 0))
            memset(ls_desk.members + wanted->first_member, 0,
                   wanted->members * sizeof *ls_desk.members);
        ls_desk.is_closed[index] = false;
    }
    ls_sites_after_fork();
    ls_calls_after_fork();
}

void ls_explain_before_last_check(void)
{
    ls_call_tracer((struct ls_desk_call){.kind = LS_CALL_LEAVING}, 0);
}

static void confirm(const struct ls_leaks *leaks, uint32_t case_index)
{
    uintptr_t address = ls_desk.members[ls_casebook->cases[case_index].first_member].start;
    size_t before = LS_COUNT_UP_TO(leaks, address);
    if (!before || leaks->items[before - 1].address != address)
        return;
    uint32_t at = ls_casebook->confirmation_count++;
    if (at < LS_MOST_CONFIRMATIONS) {
        ls_casebook->confirmations[at][0] = (uint32_t)ls_desk.pid;
        ls_casebook->confirmations[at][1] = case_index;
    }
}

void ls_explain_leaks(const struct ls_leaks *leaks, struct ls_arena *arena)
{
    if (!is_following)
        ls_enter_specimens(leaks, arena);
    for (uint32_t index = 0; index < ls_casebook->case_count; index++)
        confirm(leaks, index);
}
