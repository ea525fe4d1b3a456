#include "runtime/profile/timeline.h"

#include "hook_support.h"
#include "runtime/host/platform.h"
#include "runtime/options/settings.h"
#include "runtime/profile/own_pages.h"
#include "runtime/stacks/side_stack.h"
#include "runtime/stacks/store.h"
#include "runtime/threads/thread.h"
#include "scanner/base/system.h"

enum {
    MOST_SAMPLES = 96,
    DETAILED_EVERY = 8,
    FIRST_INTERVAL_BYTES = 1024,
    FIRST_INTERVAL_MS = 1,
    /* A new peak is measured if it is higher by this fraction, or if this many times the last
     * measurement's duration have passed. */
    PEAK_GROWTH_DIVISOR = 100,
    PEAK_REST_FACTOR = 200,
};

/* What costs system calls to learn. */
struct measurement {
    int64_t milliseconds, stack_bytes;
    struct ls_resident resident;
};

struct sample {
    struct ls_heap_level level;
    struct measurement process;
    struct ls_arena arena;
    LS_VECTOR(struct ls_stack_amount) stacks; /* By the runtime's ids. */
};

struct ls_timeline ls_timeline;

static struct sample samples[MOST_SAMPLES];
static size_t sample_count;
static atomic_bool is_thinning;
static int64_t interval, next_due, anonymous_at_start, measured_peak;
static uint64_t rested_at_ns;
static struct ls_range own_variables;
static struct measurement at_peak_so_far, at_end;

static bool by_time(void)
{
    return ls_settings.options.timeline;
}

static int64_t milliseconds_at(uint64_t nanoseconds)
{
    return nanoseconds > ls_settings.start_ns
               ? (int64_t)(nanoseconds - ls_settings.start_ns) / 1000000
               : 0;
}

static void measure_aside(void *argument)
{
    struct measurement *result = argument;
    *result =
        (struct measurement){milliseconds_at(ls_system_monotonic_ns()), 0, ls_platform_resident()};
    int64_t own = ls_own_resident_bytes(own_variables);
    result->resident.total -= own;
    result->resident.anonymous -= own + anonymous_at_start;
    for (const struct ls_thread *thread = ls_first_thread(); thread; thread = thread->next)
        if (thread->id && ls_range_has(thread->stack, thread->last_frame) &&
            !ls_thread_has_ended(thread->id))
            result->stack_bytes += (int64_t)(thread->stack.end - thread->last_frame);
}

static struct measurement measure(void)
{
    struct measurement result;
    ls_on_side_stack(measure_aside, &result);
    return result;
}

/* The variables of the runtime's library. Inside the program they cannot be told apart. */
static struct ls_range find_own_variables(void)
{
    struct ls_loaded_module own;
    struct ls_image image;
    if (!ls_module_at((uintptr_t)samples, &own) || !*own.path ||
        !ls_module_image(&own, NULL, &image))
        return (struct ls_range){0};
    struct ls_section_walk walk = {.image = &image};
    for (struct ls_section section; ls_section_next(&walk, &section);)
        if ((uintptr_t)samples - section.address < section.size && !section.takes_no_space)
            return (struct ls_range){section.address, section.address + section.size};
    return (struct ls_range){0};
}

void ls_timeline_start(void)
{
    own_variables = find_own_variables();
    interval = by_time() ? FIRST_INTERVAL_MS : FIRST_INTERVAL_BYTES;
    anonymous_at_start = measure().resident.anonymous;
    ls_timeline_sample(&(struct ls_heap_level){0});
}

static void drop_detail(struct sample *sample)
{
    sample->stacks = (__typeof__(sample->stacks)){0};
    ls_arena_release(&sample->arena);
}

static void thin_out(void)
{
    is_thinning = true;
    for (size_t i = 0; i < sample_count; i++) {
        if (i % (2UL * DETAILED_EVERY))
            drop_detail(&samples[i]);
        if (i % 2 == 0)
            samples[i / 2] = samples[i];
    }
    sample_count /= 2;
    interval *= 2;
    is_thinning = false;
}

/* The first sample, of the start, has no stacks and never moves. */
void ls_timeline_recover(void)
{
    if (atomic_exchange(&is_thinning, false))
        sample_count = 1;
}

static int64_t clock_at(const struct ls_heap_level *level)
{
    return by_time() ? milliseconds_at(ls_quick_monotonic_ns()) : level->allocated;
}

bool ls_timeline_clock_is_due(const struct ls_heap_level *level)
{
    return clock_at(level) >= next_due;
}

void ls_timeline_sample(const struct ls_heap_level *level)
{
    int64_t clock = clock_at(level);
    ls_timeline_recover();
    if (sample_count == MOST_SAMPLES)
        thin_out();
    struct sample *sample = &samples[sample_count];
    *sample = (struct sample){.level = *level, .process = measure()};
    for (uint32_t id = 0; sample_count % DETAILED_EVERY == 0 && id < ls_stack_id_limit(); id++) {
        struct ls_amount live = ls_profile_live(id);
        if (live.blocks)
            LS_PUSH(&sample->arena, &sample->stacks, (struct ls_stack_amount){id, live});
    }
    if (sample->arena.failed)
        drop_detail(sample);
    atomic_thread_fence(memory_order_release);
    sample_count++;
    next_due = clock + interval;
    ls_timeline.quiet_until = by_time() ? 0 : next_due;
}

void ls_timeline_measure_peak(void)
{
    int64_t bytes = ls_timeline.peak_level.live.bytes;
    uint64_t now = ls_quick_monotonic_ns();
    if (bytes - measured_peak > measured_peak / PEAK_GROWTH_DIVISOR || now >= rested_at_ns) {
        at_peak_so_far = measure();
        measured_peak = bytes;
        rested_at_ns = now + (ls_quick_monotonic_ns() - now) * PEAK_REST_FACTOR;
    }
    at_peak_so_far.milliseconds = milliseconds_at(now);
}

void ls_timeline_measure_end(void)
{
    at_end = measure();
}

static int64_t at_least_zero(int64_t value)
{
    return value > 0 ? value : 0;
}

static struct ls_sample convert(const struct ls_heap_level *level,
                                const struct measurement *process)
{
    return (struct ls_sample){
        .milliseconds = process->milliseconds,
        .allocated_bytes = level->allocated,
        .useful = {at_least_zero(level->live.bytes), at_least_zero(level->live.blocks)},
        .overhead = at_least_zero(level->usable - level->live.bytes +
                                  level->live.blocks * ls_block_header_size()),
        .usable = at_least_zero(level->usable),
        .stack_bytes = process->stack_bytes,
        .resident = at_least_zero(process->resident.total),
        .heap_resident = at_least_zero(process->resident.anonymous)};
}

static void add_totals(struct ls_translator *translator, struct ls_sample sample,
                       enum ls_total total)
{
    struct ls_report *report = translator->report;
    sample.detailed = true;
    sample.peak = total == LS_PEAK;
    for (uint32_t i = 0; i < report->stacks.count; i++)
        if (report->stacks.items[i].totals[total].blocks)
            LS_PUSH(translator->arena, &sample.stacks,
                    (struct ls_stack_amount){i, report->stacks.items[i].totals[total]});
    LS_PUSH(translator->arena, &report->timeline, sample);
}

static void add_sample(struct ls_translator *translator, const struct sample *sample)
{
    struct ls_sample result = convert(&sample->level, &sample->process);
    result.detailed = sample->stacks.count;
    LS_FOR_EACH (entry, &sample->stacks)
        LS_PUSH(translator->arena, &result.stacks,
                (struct ls_stack_amount){ls_translate_stack_index(translator, entry->stack),
                                         entry->live});
    LS_PUSH(translator->arena, &translator->report->timeline, result);
}

void ls_timeline_describe(struct ls_translator *translator, const struct ls_heap_level *now,
                          const struct ls_heap_level *peak, bool at_peak)
{
    size_t at = 0;
    for (; at < sample_count && samples[at].level.allocated < peak->allocated; at++)
        add_sample(translator, &samples[at]);
    add_totals(translator, convert(peak, at_peak ? &at_end : &at_peak_so_far), LS_PEAK);
    for (; at < sample_count; at++)
        if (samples[at].level.allocated > peak->allocated ||
            samples[at].level.live.bytes < peak->live.bytes)
            add_sample(translator, &samples[at]);
    if (!at_peak)
        add_totals(translator, convert(now, &at_end), LS_LIVE);

    /* The peak's time was read a moment after it, so a sample that follows may be older. */
    struct ls_report *report = translator->report;
    for (size_t i = report->timeline.count; i-- > 1;)
        if (report->timeline.items[i - 1].milliseconds > report->timeline.items[i].milliseconds)
            report->timeline.items[i - 1].milliseconds = report->timeline.items[i].milliseconds;
    report->timeline_by_bytes = !by_time();
}
