#include "command/explain/cases.h"

#include "command/base/must.h"
#include "command/match/identity.h"
#include "scanner/base/sort.h"
#include "scanner/writers/leak_records.h"

static uint64_t birth_key_of(const struct ls_report *report, const struct ls_stack *stack)
{
    uint64_t key = 0;
    for (uint32_t depth = 0; depth < stack->depth; depth++) {
        const struct ls_frame *frame = &report->frames.items[stack->frames[depth]];
        if (frame->is_hook || frame->module == LS_NONE)
            continue;
        const struct ls_module *module = &report->modules.items[frame->module];
        key = ls_birth_key_add(key, module->build_id, module->path, frame->offset);
    }
    return key;
}

void ls_origins_note(void *context, const struct ls_report *report, struct ls_arena *scratch)
{
    struct ls_leak_origins *origins = context;
    const uint64_t *sources = ls_stack_keys(report, LS_SAME_SOURCE, scratch);
    for (size_t at = 0; sources && at < report->stacks.count; at++) {
        const struct ls_stack *stack = &report->stacks.items[at];
        if (stack->totals[LS_DIRECT].blocks &&
            ls_map_get(&origins->by_source, sources[at]) == LS_NONE &&
            LS_PUSH(origins->arena, &origins->birth_keys, birth_key_of(report, stack)))
            ls_map_put(&origins->by_source, origins->arena, sources[at],
                       (uint32_t)origins->birth_keys.count - 1);
    }
}

/* Any process of the run could write to the book. */
static bool is_sound(const struct ls_specimen *specimen)
{
    return specimen->members && specimen->members <= LS_MOST_MEMBERS &&
           specimen->first_birth <= LS_MOST_BIRTHS - specimen->members &&
           specimen->count_words <= LS_MOST_COUNT_WORDS;
}

static void find_specimen(struct ls_case *leak, uint64_t key, const struct ls_casebook *book,
                          struct ls_arena *arena)
{
    leak->sighting.gap = "it is no block of malloc's, or was allocated before leakscan began";
    for (size_t at = 0; at < ls_min(book->specimen_count, LS_MOST_SPECIMENS); at++) {
        struct ls_specimen specimen = book->specimens[at];
        if (specimen.stack != key)
            continue;
        leak->sighting.gap = "its cycle has too many blocks to be followed";
        if (!is_sound(&specimen))
            continue;
        leak->specimen = specimen;
        leak->births = ls_must(ls_arena_copy(arena, book->births + specimen.first_birth,
                                             specimen.members * sizeof *book->births));
        leak->quest.tasks = (struct ls_tasks){true, (1U << specimen.count_words) - 1};
        leak->sighting.gap = NULL;
        return;
    }
}

ls_cases ls_cases_open(const struct ls_report *report, const bool *chosen, size_t most,
                       const struct ls_casebook *book, const struct ls_leak_origins *origins)
{
    struct ls_arena *arena = origins->arena;
    ls_cases cases = {0};
    const uint64_t *sources = ls_must(ls_stack_keys(report, LS_SAME_SOURCE, arena));
    struct ls_leak_records records = ls_leak_records_of(report, arena);
    LS_FOR_EACH (record, &records) {
        struct ls_case leak = {.stack = (uint32_t)(record->stack - report->stacks.items)};
        if (record->kind != LS_DIRECT || !chosen[leak.stack] || cases.count == most)
            continue;
        uint32_t origin = ls_map_get(&origins->by_source, sources[leak.stack]);
        find_specimen(&leak,
                      origin < origins->birth_keys.count ? origins->birth_keys.items[origin]
                                                         : birth_key_of(report, record->stack),
                      book, arena);
        LS_MUST_PUSH(arena, &cases, leak);
    }
    return cases;
}

void ls_case_close(struct ls_case *leak, const char *why)
{
    if (leak->quest.tasks.trail)
        leak->sighting.gap = why;
    leak->quest.tasks = (struct ls_tasks){0};
}

static void enter_case(struct ls_casebook *book, const struct ls_case *leak)
{
    uint32_t index = book->case_count++;
    book->cases[index] = (struct ls_wanted_case){
        .command = leak->aim == LS_AIM_SAME_BLOCK ? leak->specimen.command : 0,
        .first_member = book->birth_count,
        .members = leak->specimen.members};
    for (uint32_t member = 0; member < leak->specimen.members; member++) {
        struct ls_birth birth = leak->births[member];
        birth.thread = leak->aim == LS_AIM_ANY_BLOCK ? LS_ANY_THREAD : birth.thread;
        birth.case_index = index;
        birth.member = member;
        book->births[book->birth_count++] = birth;
    }
}

void ls_docket_fill(struct ls_docket *docket, const ls_cases *cases, struct ls_casebook *book)
{
    docket->count = 0;
    book->is_following = true;
    LS_FOR_EACH (leak, cases) {
        if (!ls_case_is_open(leak) || docket->count == LS_MOST_CASES ||
            book->birth_count + leak->specimen.members > LS_MOST_BIRTHS)
            continue;
        leak->quest.specimen = &leak->specimen;
        docket->cases[docket->count] = leak;
        docket->quests[docket->count++] = leak->quest;
        enter_case(book, leak);
    }
    ls_sort(book->births, book->birth_count, sizeof *book->births, ls_compare_births, NULL);
}

static bool leaked_again(const struct ls_casebook *book, const struct ls_finding *finding)
{
    for (size_t at = 0; at < ls_min(book->confirmation_count, LS_MOST_CONFIRMATIONS); at++)
        if (book->confirmations[at][0] == (uint32_t)finding->pid &&
            book->confirmations[at][1] == finding->case_index)
            return !finding->was_freed;
    return false;
}

/* A block has one count, so its other words need no run of their own. */
static void keep_counts(struct ls_case *leak, const struct ls_finding *finding,
                        struct ls_arena *arena)
{
    leak->quest.tasks.words &= ~finding->done.words;
    LS_FOR_EACH (count, &finding->sighting.counts) {
        LS_MUST_PUSH(arena, &leak->sighting.counts, *count);
        for (unsigned word = 0; word < leak->specimen.count_words; word++)
            if (leak->specimen.words[word].member == count->member)
                leak->quest.tasks.words &= ~(1U << word);
    }
}

static void keep_finding(struct ls_case *leak, const struct ls_finding *finding,
                         struct ls_arena *arena)
{
    struct ls_sighting *kept = &leak->sighting;
    if (finding->done.trail && finding->vanished && !leak->quest.suspects_kernel) {
        leak->quest.suspects_kernel = true;
    } else if (finding->done.trail) {
        __auto_type counts = kept->counts;
        const char *gap = kept->gap;
        *kept = finding->sighting;
        kept->counts = counts;
        kept->gap = kept->gap ? kept->gap : gap;
        leak->quest.tasks.trail = false;
    } else if (!kept->gap) {
        kept->gap = finding->sighting.gap;
    }
    keep_counts(leak, finding, arena);
}

/* `finding` is NULL if the block was never allocated. */
static void try_another_way(struct ls_case *leak, const struct ls_finding *finding,
                            const struct ls_follow *follow)
{
    bool is_cycle = leak->specimen.members > 1;
    if (leak->aim == LS_AIM_SAME_BLOCK && (!finding || is_cycle))
        leak->aim = LS_AIM_ANY_COMMAND;
    else if (leak->aim != LS_AIM_ANY_BLOCK && !is_cycle)
        leak->aim = LS_AIM_ANY_BLOCK;
    else if (!finding)
        ls_case_close(leak, "the leak did not come back: later runs did not allocate the block");
    else if (finding->was_freed)
        ls_case_close(leak, "the leak did not come back: later runs freed the block");
    else
        ls_case_close(leak, "the leak did not come back: the checks of later runs did not find it");
    if (follow->obstacle)
        ls_case_close(leak, follow->obstacle);
    if (follow->obstacle && !leak->sighting.stored.is_known && !leak->sighting.local.is_known)
        leak->sighting.gap = follow->obstacle;
}

void ls_docket_settle(const struct ls_docket *docket, const struct ls_follow *follow)
{
    const struct ls_finding *best[LS_MOST_CASES] = {0};
    bool is_confirmed[LS_MOST_CASES] = {0}, has_moved = false;
    LS_FOR_EACH (each, &follow->findings) {
        uint32_t index = (*each)->case_index;
        if (!is_confirmed[index]) {
            best[index] = *each;
            is_confirmed[index] = leaked_again(follow->book, *each);
        }
    }
    for (size_t index = 0; index < docket->count; index++) {
        has_moved |= !is_confirmed[index] || best[index]->done.trail || best[index]->done.words;
        if (is_confirmed[index])
            keep_finding(docket->cases[index], best[index], follow->arena);
        else
            try_another_way(docket->cases[index], best[index], follow);
    }
    /* A watchpoint was free for each, so it is their cycles that were never whole. */
    for (size_t index = 0; !has_moved && index < docket->count; index++)
        ls_case_close(docket->cases[index], "later runs did not allocate all blocks of its cycle");
}
