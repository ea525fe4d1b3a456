/* A finished check, as data. The runtime builds one and so does the snapshot loader; every writer
 * and view reads one. Everything in it lives in an arena. Text is never NULL: "" means unknown.
 * Figures are signed because a difference of two reports is a report too. */
#ifndef LS_MODEL_MODEL_H
#define LS_MODEL_MODEL_H

#include "scanner/base/vector.h"
#include "scanner/model/events.h"
#include "scanner/model/kinds.h"

struct ls_amount {
    int64_t bytes, blocks;
};

struct ls_module {
    const char *path;
    const char *build_id; /* In lower-case hex. */
    uint64_t slide;       /* What the loader last added to the file's addresses. */
    bool unloaded;
};

struct ls_symbol {
    const char *function; /* Demangled where the command could be asked. */
    const char *linkage;  /* The mangled name, where it differs. */
    const char *file;
    uint32_t line;
};

struct ls_frame {
    uint32_t module; /* LS_NONE for code outside any module. */
    /* The address in the file, or the run-time address without a module. It lies inside the call
     * instruction, so it is looked up as it is. */
    uint64_t offset;
    /* One of leakscan's hooks, named by the runtime: "malloc", "free", "operator new[]"... */
    bool is_hook;
    /* No code, but what blocks without a stack are. A second frame is what they point to. */
    bool is_type, is_shape;
    /* Inlined functions first. None if the frame has no name. */
    struct ls_symbol *symbols;
    uint32_t symbol_count;
};

/* Each row: the constant, its key in a snapshot, and whether it needs profile=1. */
#define LS_TOTALS(ROW)                                                               \
    /* Every block not yet freed, leaked or not. */                                  \
    ROW(LS_LIVE, "live", false)                                                      \
    /* Leaks, without ignored and suppressed blocks. */                              \
    ROW(LS_DIRECT, "direct", false)                                                  \
    ROW(LS_INDIRECT, "indirect", false)                                              \
    /* The indirect leaks, of any stack, counted under this stack's direct ones. */  \
    ROW(LS_HELD, "held", false)                                                      \
    /* The part of LS_DIRECT that stands for a lost cycle. */                        \
    ROW(LS_CYCLE, "cycle", false)                                                    \
    /* Unreachable, but excused by a suppression or reached from a block that is. */ \
    ROW(LS_SUPPRESSED, "suppressed", false)                                          \
    ROW(LS_ALLOCATED, "allocated", true)                                             \
    /* Charged to the stack that freed. */                                           \
    ROW(LS_FREED, "freed", true)                                                     \
    /* Charged to the stack that had allocated. Allocated minus released is live. */ \
    ROW(LS_RELEASED, "released", true)                                               \
    /* Live when the whole heap was largest. */                                      \
    ROW(LS_PEAK, "peak", true)                                                       \
    /* Freed by the thread that allocated them, before its next allocation. */       \
    ROW(LS_SHORT_LIVED, "short_lived", true)

#define LS_TOTAL_CONSTANT(constant, key, needs_profile) constant,
enum ls_total { LS_TOTALS(LS_TOTAL_CONSTANT) LS_TOTAL_COUNT };

/* What one command of a test suite leaked from one stack. */
struct ls_leaker {
    const char *command; /* As it was typed. "" stands for all that are not listed. */
    int64_t processes;
    struct ls_amount direct, indirect;
};

/* What the samples of a stack stand for. The other blocks are counted under their kinds. */
struct ls_estimate {
    struct ls_amount amount, variance;
};

struct ls_stack {
    uint32_t *frames; /* Innermost first. The first is the hook. */
    uint32_t depth;
    bool cut; /* It had more frames than were kept or could be found. */
    struct ls_amount totals[LS_TOTAL_COUNT];
    /* Of one process: the live blocks that are older than its fork, and the unreachable ones among
     * those. */
    struct ls_amount inherited, inherited_lost;
    struct ls_estimate estimated_leaks, estimated_live;
    /* A kind of leak, and the sampled stack that it resembles, share a value other than 0. */
    uint64_t likeness;
    /* The story of one of its direct leaks. The first event is the likeliest place of the fault. */
    struct ls_event *events;
    uint32_t event_count;
    LS_VECTOR(struct ls_leaker) leakers; /* In the order of their commands. */
};

/* One leaked block, with report_objects=1. */
struct ls_object {
    uint64_t address, size;
    uint32_t stack;
    bool direct;
    const char *contents; /* Its first bytes, escaped. Only on request. */
};

/* Addresses in a module's file, or offsets in its thread-local block. None if `end` is 0. */
struct ls_extent {
    uint64_t start, end;
};

/* What keeps memory alive. Indexes that do not apply are LS_NONE. */
struct ls_root {
    enum ls_root_kind kind;
    const char *name; /* Demangled along with the frames. */
    uint32_t module, frame, stack;
    uint64_t thread; /* The system's id, or 0. */
    const char *thread_name;
    /* For a leak that stands for a cycle: the stacks around one such cycle, from `stack` on, with
     * neighbours of the same stack merged, and the number of blocks on it. */
    uint32_t *cycle;
    uint32_t cycle_length;
    uint64_t cycle_blocks;
    /* Variables without a name come in parts, which are joined before they are shown: the words of
     * this part, and those of the section's other parts that lead to its blocks. */
    struct ls_extent words, rivals;
};

/* The blocks of one stack that one root reaches first. There is one holder per root and stack,
 * so a list or tree is one step, and every live block is counted in at most one holder. */
struct ls_holder {
    uint32_t root, stack;
    /* The step before this one on the shortest chain from the root: an earlier holder, or LS_NONE
     * if the root points here itself. */
    uint32_t parent;
    bool linked;             /* Blocks of this step point to further blocks of it. */
    struct ls_amount alone;  /* No other root reaches them: they would be lost without this one. */
    struct ls_amount shared; /* Other roots reach them too. */
    struct ls_amount contested; /* Those of `shared` that only the root's rivals reach too. */
    uint32_t sharer;            /* Another root that points to some of `shared`, or LS_NONE. */
};

struct ls_stack_amount {
    uint32_t stack;
    struct ls_amount live;
};

/* One moment of the timeline. */
struct ls_sample {
    int64_t milliseconds, allocated_bytes; /* Both clocks, from the start of the run. */
    struct ls_amount useful;               /* Live blocks, at the sizes asked for. */
    int64_t overhead;                      /* Their usable bytes and headers beyond that. */
    int64_t usable;
    int64_t stack_bytes;
    int64_t resident;      /* The whole process, without leakscan's own memory. */
    int64_t heap_resident; /* The anonymous part of that, less what there was at the start. */
    bool peak, detailed;
    LS_VECTOR(struct ls_stack_amount) stacks; /* In a detailed sample. */
};

/* How much one suppression excused; nothing if it never matched. */
struct ls_suppression_use {
    const char *pattern; /* The pattern, or the name of a Valgrind entry. */
    const char *file;
    uint32_t line;
    struct ls_amount matched;
};

struct ls_report {
    const char *program;   /* The executable's path. */
    const char *command;   /* The command line, joined with spaces. */
    const char *directory; /* The working directory at the start. */
    const char *allocator; /* The path of the module that malloc was forwarded to. */
    int64_t pid, unix_time, milliseconds;
    int64_t processes; /* 1, or how many snapshots were merged. */
    uint32_t page_size, max_frames;
    bool profiled, timeline_by_bytes;
    int64_t peak_slack; /* With exact_peak=0: how many bytes the peak may be off by. */
    bool is_difference;
    /* The kernel would not say which pages are resident, so rows that share a mapping have its
     * figure divided among them by size. */
    bool resident_estimated;
    bool is_tree;        /* The sum of related processes, in which what they share counts once. */
    bool is_lower_bound; /* Nobody cleared recycled blocks, so old words may hide leaks. */
    bool is_sampled;     /* Only some blocks have stacks, so the figures of a stack are partial. */
    bool only_new;       /* Leaks that an earlier check found are left out. */

    /* Why the check is incomplete; none if it saw everything. */
    LS_VECTOR(const char *) problems;

    LS_VECTOR(struct ls_module) modules;
    LS_VECTOR(struct ls_frame) frames;
    LS_VECTOR(struct ls_stack) stacks;
    LS_VECTOR(struct ls_object) objects;
    LS_VECTOR(struct ls_suppression_use) suppressions;
    LS_VECTOR(struct ls_root) roots;
    LS_VECTOR(struct ls_holder) holders;
    LS_VECTOR(struct ls_area) areas;
    LS_VECTOR(struct ls_size_class) size_classes;
    LS_VECTOR(struct ls_sample) timeline;
    LS_VECTOR(struct ls_resident_row) resident;
};

static inline void ls_amount_add(struct ls_amount *sum, struct ls_amount more)
{
    sum->bytes += more.bytes;
    sum->blocks += more.blocks;
}

static inline void ls_extent_cover(struct ls_extent *extent, struct ls_extent more)
{
    if (!more.end)
        return;
    extent->start = extent->end ? ls_min(extent->start, more.start) : more.start;
    extent->end = ls_max(extent->end, more.end);
}

static inline struct ls_stack ls_event_stack(const struct ls_event *event)
{
    return (struct ls_stack){.frames = event->frames, .depth = event->depth, .cut = event->cut};
}

static inline struct ls_stack ls_event_holder_stack(const struct ls_event *event)
{
    return (struct ls_stack){.frames = event->holder_frames, .depth = event->holder_depth};
}

/* `kind` is LS_DIRECT or LS_INDIRECT. */
static inline struct ls_amount ls_leaker_amount(const struct ls_leaker *leaker, enum ls_total kind)
{
    return kind == LS_DIRECT ? leaker->direct : leaker->indirect;
}

static inline bool ls_stack_is_kind(const struct ls_report *report, const struct ls_stack *stack)
{
    const struct ls_frame *first = stack->depth ? &report->frames.items[stack->frames[0]] : NULL;
    return first && (first->is_type || first->is_shape);
}

/* One total, summed over all stacks. */
static inline struct ls_amount ls_report_total(const struct ls_report *report, enum ls_total total)
{
    struct ls_amount sum = {0};
    LS_FOR_EACH (stack, &report->stacks)
        ls_amount_add(&sum, stack->totals[total]);
    return sum;
}

#endif
