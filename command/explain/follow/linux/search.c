/* Looks through a stopped process for a word that holds a block. */
#include <fcntl.h>
#include <unistd.h>

#include "command/base/must.h"
#include "command/explain/follow/linux/pursuit.h"
#include "scanner/base/output.h"
#include "scanner/base/system.h"

enum {
    BUFFER_WORDS = 32768,
    /* From this size on, it pays to ask which pages were ever touched. */
    LARGE_RANGE = 512 << 10,
    PAGES_AT_ONCE = 4096,
    RANDOM_TRIES = 32,
    GLANCE_BEFORE = 128,
    GLANCE_AFTER = 640,
    COST_OF_A_LOOK_UP = 1024,
    STALE_SEARCH_BYTES = 32 << 20,
};

struct search {
    struct ls_pursuit *pursuit;
    struct ls_range dying;
    uint64_t bytes, most_bytes;
    int pagemap;
    struct ls_arena scratch;
    LS_VECTOR(uintptr_t) hits;
    struct ls_ledger_reader reader;
};

static bool is_passed_over(const struct search *search, uintptr_t address)
{
    for (size_t at = 0; at < LS_STALE_SLOTS; at++)
        if (search->pursuit->stale[at] == address)
            return true;
    return ls_range_has(search->dying, address) || ls_holds(search->pursuit, address);
}

static void scan(struct search *search, struct ls_range range)
{
    static uintptr_t words[BUFFER_WORDS];
    const struct ls_range *members = search->pursuit->members.items;
    size_t member_count = search->pursuit->members.count;
    for (uintptr_t at = range.start; at < range.end && search->bytes < search->most_bytes;) {
        size_t size = ls_remote_read(&search->pursuit->process->remote, at, words,
                                     ls_min(range.end - at, sizeof words));
        for (size_t word = 0; word < size / LS_WORD; word++)
            if (LS_UNLIKELY(ls_points_into(members, member_count, words[word])) &&
                !is_passed_over(search, at + word * LS_WORD))
                LS_MUST_PUSH(&search->scratch, &search->hits, at + word * LS_WORD);
        search->bytes += size;
        at = size ? at + size : ls_align_up(at + 1, ls_page_size());
    }
}

/* The two top bits of an entry say that its page is present, or swapped. */
static void scan_touched(void *context, struct ls_range range)
{
    struct search *search = context;
    size_t page = ls_page_size();
    uint64_t entries[PAGES_AT_ONCE];
    while (range.end - range.start >= LARGE_RANGE) {
        uintptr_t first = range.start / page;
        size_t count = ls_min((range.end - range.start) / page, PAGES_AT_ONCE);
        size_t size = count * sizeof *entries;
        if (pread(search->pagemap, entries, size, (off_t)(first * sizeof *entries)) !=
            (ssize_t)size)
            break;
        for (size_t start = 0, end = 0; start < count; start = ++end) {
            while (end < count && entries[end] >> 62)
                end++;
            scan(search, (struct ls_range){(first + start) * page, (first + end) * page});
        }
        range.start = (first + count) * page;
    }
    scan(search, range);
}

static ls_ranges own_memory(struct search *search)
{
    struct ls_followed *process = search->pursuit->process;
    size_t count = ls_remote_word(&process->remote, (uintptr_t)process->desk.own_mapping_count);
    struct ls_range *listed = LS_MUST_NEW(&search->scratch, struct ls_range, count);
    ls_remote_read(&process->remote, (uintptr_t)process->desk.own_mappings, listed,
                   count * sizeof *listed);
    ls_ranges own = {0};
    for (size_t at = 0; at < count; at++)
        if (listed[at].start && listed[at].start < listed[at].end)
            ls_ranges_add(&own, &search->scratch, listed[at]);
    const struct ls_remote_module *runtime =
        ls_remote_module_at(&process->remote, process->desk.self);
    ls_ranges_add(
        &own, &search->scratch,
        runtime && runtime->is_runtime
            ? runtime->span
            : (struct ls_range){process->desk.self, process->desk.self + sizeof process->desk});
    ls_ranges_sort(&own);
    return own;
}

static void scan_everything(struct search *search)
{
    struct ls_remote *remote = &search->pursuit->process->remote;
    char path[64];
    ls_remote_refresh(remote);
    ls_format(path, sizeof path, "/proc/%d/pagemap", ls_remote_id(remote));
    search->pagemap = open(path, O_RDONLY | O_CLOEXEC);
    ls_ranges own = own_memory(search);
    LS_FOR_EACH (mapping, &remote->mappings)
        if (mapping->writable && mapping->kind != LS_MAPPING_FOREIGN &&
            !ls_range_has(mapping->range, search->pursuit->process->desk.casebook))
            ls_ranges_outside(&own, mapping->range, scan_touched, search);
    if (search->pagemap >= 0)
        close(search->pagemap);
}

static void begin(struct search *search, struct ls_pursuit *pursuit, struct ls_range dying)
{
    ls_tracee_stop(&pursuit->process->tracee);
    *search = (struct search){.pursuit = pursuit,
                              .dying = dying,
                              .most_bytes = UINT64_MAX,
                              .reader.process = pursuit->process};
}

static bool is_holder(struct search *search, size_t hit, struct ls_slot *slot)
{
    search->bytes += COST_OF_A_LOOK_UP;
    return ls_classify_slot(&search->reader, search->hits.items[hit], slot);
}

/* Many holders are mostly given up in the order of their addresses. Taking the first would mean a
 * search for each of them; taking any means a search for each halving. */
static bool choose(struct search *search, struct ls_slot *slot)
{
    size_t count = search->hits.count;
    uint64_t random = search->pursuit->spent.searches;
    for (size_t tried = 0; tried < (count > 1 ? ls_min(count, RANDOM_TRIES) : 0); tried++)
        if (is_holder(search, (random = ls_hash_word(random)) % count, slot))
            return true;
    for (size_t at = 0; at < count; at++)
        if (is_holder(search, random & 1 ? count - 1 - at : at, slot))
            return true;
    return false;
}

bool ls_search(struct ls_pursuit *pursuit, struct ls_range dying, struct ls_slot *slot)
{
    struct search search;
    begin(&search, pursuit, dying);
    scan_everything(&search);
    bool found = choose(&search, slot);
    pursuit->spent.searches++;
    pursuit->spent.search_bytes += search.bytes;
    ls_arena_release(&search.scratch);
    return found;
}

static void scan_around(struct search *search, uintptr_t address)
{
    const struct ls_mapping *mapping =
        ls_remote_mapping(&search->pursuit->process->remote, address);
    address = ls_align_down(address, LS_WORD);
    if (mapping && mapping->writable && mapping->kind != LS_MAPPING_MAIN_STACK)
        scan(search, (struct ls_range){ls_max(address - GLANCE_BEFORE, mapping->range.start),
                                       ls_min(address + GLANCE_AFTER, mapping->range.end)});
}

/* The runtime's own memory is not left out here, so only blocks and variables count. */
bool ls_glance(struct ls_pursuit *pursuit, const struct ls_traced_thread *thread,
               struct ls_range dying, struct ls_slot *slot)
{
    struct search search;
    begin(&search, pursuit, dying);
    scan_around(&search, pursuit->slot.address);
    for (size_t at = 0; at < LS_REGISTER_COUNT; at++)
        if (at != LS_REGISTER_SP)
            scan_around(&search, thread->cpu.registers.value[at]);
    bool found = false;
    for (size_t at = 0; !found && at < search.hits.count; at++)
        found = is_holder(&search, at, slot) &&
                (slot->kind == LS_HELD_IN_BLOCK || slot->kind == LS_HELD_IN_VARIABLE);
    ls_arena_release(&search.scratch);
    return found;
}

void ls_find_stale_slots(struct ls_pursuit *pursuit)
{
    struct search search;
    struct ls_slot slot;
    begin(&search, pursuit, (struct ls_range){0});
    search.most_bytes = STALE_SEARCH_BYTES;
    scan_everything(&search);
    for (size_t at = 0, kept = 0; at < search.hits.count && kept < LS_STALE_SLOTS; at++)
        if (ls_range_has(pursuit->block,
                         ls_remote_word(&pursuit->process->remote, search.hits.items[at])) &&
            is_holder(&search, at, &slot))
            pursuit->stale[kept++] = slot.address;
    ls_arena_release(&search.scratch);
}
