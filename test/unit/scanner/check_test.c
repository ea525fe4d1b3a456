/* A whole check of a process that never existed. Its addresses are not mapped here, so any read
 * that goes round the subject's memory crashes. */
#include "scanner/check/check.h"

#include "scanner/table/update.h"
#include "test/unit/unit.h"

#define HEAP 0x1000000000UL
#define DATA 0x2000000000UL

enum { PAGE = 4096, SPACING = 64, SIZE = 40 };
enum {
    IN_DATA,
    ITS_CHILD,
    IN_REGISTER,
    IN_KERNEL,
    IGNORED,
    LOST,
    LOST_CHILD,
    RING,
    RING_END,
    EXCUSED,
    BLOCKS
};

static uintptr_t heap[PAGE / 8], data[PAGE / 8];
static struct ls_table table = {.slot_shift = 4};
static struct ls_arena arena;
static struct ls_report report;
static int releases;

static uintptr_t address_of(size_t block)
{
    return HEAP + block * SPACING;
}

static void link_blocks(size_t from, size_t to)
{
    heap[from * SPACING / 8 + 1] = address_of(to) + 8;
}

/* Each block is of its own stack, which is at that index in the report. */
static uint32_t same_index(void *context, uint32_t stack)
{
    (void)context;
    return stack;
}

static const char *thread_name(void *context, uint64_t id)
{
    (void)context;
    return id == 7 ? "worker" : "";
}

static const char *keeps_itself(void *context, const struct ls_block *block)
{
    (void)context;
    return block->flags & LS_BLOCK_IGNORED ? "ignored" : NULL;
}

static void release(void *context)
{
    (void)context;
    releases++;
}

static ls_error name_frames(void *context, bool has_leaks)
{
    (void)context;
    static struct ls_symbol excused = {"known_leak", "", "", 0};
    CHECK(has_leaks && releases);
    report.frames.items[EXCUSED].symbols = &excused;
    report.frames.items[EXCUSED].symbol_count = 1;
    return NULL;
}

static void add_mapping(struct ls_subject *subject, uintptr_t start, enum ls_mapping_kind kind,
                        const void *bytes)
{
    struct ls_range range = {start, start + PAGE};
    LS_PUSH(&arena, &subject->mappings,
            (struct ls_mapping){
                .range = range, .kind = kind, .readable = true, .writable = true, .name = ""});
    ls_space_add(&subject->memory, &arena, range, bytes);
}

static struct ls_subject build_subject(void)
{
    static struct ls_table_writer writer;
    for (uint32_t i = 0; i < BLOCKS; i++) {
        struct ls_block block = {.address = address_of(i),
                                 .size = SIZE,
                                 .usable = SIZE,
                                 .stack = i,
                                 .flags = i == IGNORED ? LS_BLOCK_IGNORED : 0};
        CHECK(ls_table_add(&table, &writer, block, true));
    }
    data[9] = address_of(IN_DATA);
    link_blocks(IN_DATA, ITS_CHILD);
    link_blocks(LOST, LOST_CHILD);
    link_blocks(RING, RING_END);
    link_blocks(RING_END, RING);
    heap[PAGE / 8 - 1] = address_of(LOST); /* Free memory is no root. */

    struct ls_subject subject = {
        .is_foreign = true,
        .page_size = PAGE,
        .blocks = {.table = &table, .stack_limit = BLOCKS, .keeps_itself = keeps_itself},
        .describer = {.stack = same_index, .thread_name = thread_name}};
    add_mapping(&subject, HEAP, LS_MAPPING_BREAK, heap);
    add_mapping(&subject, DATA, LS_MAPPING_ANONYMOUS, data);
    struct ls_stopped_thread thread = {.id = 7};
    thread.registers.value[0] = address_of(IN_REGISTER);
    LS_PUSH(&arena, &subject.threads, thread);
    static const uintptr_t in_kernel = HEAP + (uintptr_t)IN_KERNEL * SPACING;
    LS_PUSH(&arena, &subject.held, (struct ls_held_words){"the kernel", &in_kernel, 1});
    return subject;
}

static struct ls_findings check(const struct ls_subject *subject, unsigned root_kinds,
                                bool inventory)
{
    static uint32_t frames[BLOCKS];
    report = (struct ls_report){0};
    for (uint32_t i = 0; i < BLOCKS; i++) {
        frames[i] = i;
        LS_PUSH(&arena, &report.frames, (struct ls_frame){.module = LS_NONE, .offset = i});
        LS_PUSH(&arena, &report.stacks, (struct ls_stack){.frames = &frames[i], .depth = 1});
    }
    struct ls_check_options options = {.roots.kinds = root_kinds,
                                       .inventory = inventory,
                                       .release_subject = release,
                                       .name_frames = name_frames};
    static const uint8_t rules[] = "leak:known_leak\n";
    CHECK(!ls_suppressions_parse(&options.suppressions, (struct ls_bytes){rules, sizeof rules - 1},
                                 "rules", &arena));
    releases = 0;
    struct ls_findings findings = ls_check_subject(subject, &options, &report, &arena);
    CHECK(!arena.failed && !report.problems.count && releases == 1);
    return findings;
}

static int64_t bytes_of(size_t block, enum ls_total total)
{
    return report.stacks.items[block].totals[total].bytes;
}

static const struct ls_root *root_of(size_t block)
{
    LS_FOR_EACH (holder, &report.holders)
        if (holder->stack == block)
            return &report.roots.items[holder->root];
    check_failed(__FILE__, __LINE__, "a block has no holder");
}

static void finds_the_leaks(const struct ls_subject *subject, bool inventory)
{
    CHECK_EQUAL(check(subject, ~0U, inventory).block_count, BLOCKS);
    CHECK_EQUAL(ls_report_total(&report, LS_DIRECT).blocks, 2);
    CHECK_EQUAL(ls_report_total(&report, LS_INDIRECT).blocks, 2);
    CHECK_EQUAL(bytes_of(LOST, LS_DIRECT), SIZE);
    CHECK_EQUAL(bytes_of(LOST, LS_HELD), SIZE);
    CHECK_EQUAL(bytes_of(RING, LS_CYCLE), SIZE);
    CHECK_EQUAL(bytes_of(EXCUSED, LS_SUPPRESSED), SIZE);
    CHECK_EQUAL(ls_report_total(&report, LS_LIVE).blocks, inventory ? BLOCKS : 0);
}

int main(void)
{
    struct ls_subject subject = build_subject();
    finds_the_leaks(&subject, false);
    finds_the_leaks(&subject, true);
    CHECK_EQUAL(root_of(ITS_CHILD)->kind, LS_ROOT_MAPPING);
    CHECK_TEXT(root_of(IN_REGISTER)->thread_name, "worker");
    CHECK_TEXT(root_of(IN_KERNEL)->name, "the kernel");
    CHECK_TEXT(root_of(IGNORED)->name, "ignored");
    CHECK_EQUAL(root_of(LOST_CHILD)->kind, LS_ROOT_LEAK);

    check(&subject, ~(1U << LS_ROOT_MAPPING), false);
    CHECK_EQUAL(bytes_of(IN_DATA, LS_DIRECT), SIZE);
    CHECK_EQUAL(bytes_of(ITS_CHILD, LS_INDIRECT), SIZE);
}
