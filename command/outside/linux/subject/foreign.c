#include "command/outside/linux/subject/foreign.h"

#include <elf.h>
#include <inttypes.h>

#include "command/base/must.h"
#include "scanner/base/sort.h"
#include "scanner/check/check.h"
#include "scanner/libc/glibc/chunk.h"
#include "scanner/os/linux/auxv.h"

enum { MALLOCS_STACK_WORDS = 64, LONGEST_LOOSE_LIST = 1 << 24, LINK_SCRAMBLE_SHIFT = 12 };

static void join_memory(struct ls_foreign *foreign)
{
    struct ls_space *all = &foreign->subject.memory, rest = {0};
    ls_ranges constants = {0};
    LS_FOR_EACH (piece, &foreign->program.constants.pieces)
        ls_ranges_add(&constants, foreign->arena, piece->range);
    ls_space_without(&rest, foreign->arena, &foreign->memory, &constants);
    LS_FOR_EACH (piece, &foreign->program.constants.pieces)
        LS_MUST_PUSH(foreign->arena, &rest.pieces, *piece);
    LS_SORT(&rest.pieces, ls_compare_first_word, NULL);
    *all = rest;
}

/* A static program allocates before it protects its data, and keeps some of those blocks there. */
static void add_protected_data(struct ls_foreign *foreign)
{
    const struct ls_image *image = &foreign->program.libc->module.image;
    ls_ranges_add(&foreign->subject.registered, foreign->arena,
                  (struct ls_range){image->slide + image->elf.relro_start,
                                    image->slide + image->elf.relro_end});
    ls_ranges_sort(&foreign->subject.registered);
}

static const void *bytes_at(void *memory, struct ls_range range)
{
    return ls_space_at(memory, range.start, range.end - range.start);
}

/* The allocator knows a block by its header, and may have taken a whole list out of its bin. */
static void hold_work_in_progress(struct ls_foreign *foreign, const struct ls_registers *registers)
{
    const struct ls_space *memory = &foreign->subject.memory;
    LS_VECTOR(uintptr_t) held = {0};
    for (size_t i = 0; i < LS_REGISTER_COUNT + MALLOCS_STACK_WORDS; i++) {
        uintptr_t chunk =
            i < LS_REGISTER_COUNT
                ? registers->value[i]
                : ls_space_word(memory, registers->value[LS_REGISTER_SP] - LS_RED_ZONE +
                                            (i - LS_REGISTER_COUNT) * sizeof chunk);
        uintptr_t size = ls_space_word(memory, chunk + sizeof chunk), landmark = 0;
        for (size_t length = 0; chunk != landmark && held.count < LONGEST_LOOSE_LIST; length++) {
            uintptr_t block = chunk + sizeof(struct ls_chunk_header);
            LS_MUST_PUSH(foreign->arena, &held, block);
            landmark = length & (length - 1) ? landmark : chunk;
            chunk = ls_space_word(memory, block) ^ block >> LINK_SCRAMBLE_SHIFT;
            if (!size ||
                (ls_space_word(memory, chunk + sizeof chunk) ^ size) & ~(size_t)LS_CHUNK_FLAGS)
                break;
        }
    }
    LS_MUST_PUSH(foreign->arena, &foreign->subject.held,
                 (struct ls_held_words){"a thread inside malloc", held.items, held.count});
}

/* Gives the id of one of them, or 0. */
static uint64_t allow_for_threads_in_malloc(struct ls_foreign *foreign)
{
    uint64_t id = 0;
    struct ls_stack_reader stack = {bytes_at, &foreign->subject.memory};
    LS_FOR_EACH (thread, &foreign->subject.threads) {
        /* jemalloc's background threads move no block. */
        if (foreign->subject.libc &&
            ls_range_has(
                foreign->program.malloc_code,
                ls_thread_memory(thread->thread_pointer, ls_subject_space(&foreign->subject))
                    .routine))
            continue;
        if (ls_program_is_under(&foreign->program, &thread->registers, stack,
                                &foreign->program.malloc_code, 1)) {
            hold_work_in_progress(foreign, &thread->registers);
            id = thread->id;
        }
    }
    return id;
}

/* Only its thread can say where a signal stack is. Sizes are the usual ones, or the kernel's. */
static const char *may_be_signal_stack(void *context, const struct ls_block *block)
{
    enum { SMALLEST = 2048, LARGEST = 16 << 20, UNIT = 1024 };
    struct ls_foreign *foreign = context;
    size_t least = ls_program_value(&foreign->program.source, AT_MINSIGSTKSZ);
    size_t beyond_round = (block->usable + LS_SMALLEST_CHUNK) % UNIT;
    bool is_usual = beyond_round < 2UL * LS_SMALLEST_CHUNK ||
                    (least && (block->usable % least < LS_SMALLEST_CHUNK ||
                               (block->usable - 4 * least) % UNIT < LS_SMALLEST_CHUNK));
    if (!foreign->unclaimed_signal_stacks || block->usable < SMALLEST || block->usable > LARGEST ||
        !is_usual)
        return NULL;
    foreign->unclaimed_signal_stacks--;
    return "what may be a signal stack";
}

static void after_marking(void *context, struct ls_root_set *roots, const struct ls_leaks *leaks)
{
    struct ls_foreign *foreign = context;
    /* Following every link costs as much as marking, so only an inventory has had that done. */
    if (leaks->count && !foreign->inspection->inventory)
        ls_foreign_find_nodes(foreign, leaks);
    if (leaks->count && foreign->doubt)
        foreign->doubted = foreign->doubt(foreign->context, roots);
}

static ls_error name_for_suppressions(void *context, bool has_leaks)
{
    struct ls_foreign *foreign = context;
    if (has_leaks && foreign->inspection->suppressions.rules.count)
        ls_foreign_name(foreign);
    return NULL;
}

static ls_error mark(struct ls_foreign *foreign, uint64_t thread_in_malloc)
{
    const struct ls_inspection *inspection = foreign->inspection;
    struct ls_check_options options = {.roots = {.kinds = ~0U},
                                       .inventory = inspection->inventory,
                                       .suppressions = inspection->suppressions,
                                       .threads = 1,
                                       .context = foreign,
                                       .after_marking = after_marking,
                                       .name_frames = name_for_suppressions};
    if (inspection->inventory)
        ls_foreign_find_nodes(foreign, NULL);
    inspection->progress("marking", 0);
    struct ls_findings findings =
        ls_check_subject(&foreign->subject, &options, foreign->report, foreign->arena);
    if (foreign->arena->failed)
        ls_out_of_memory();
    if (inspection->contents)
        ls_foreign_add_contents(foreign, &findings.leaks);
    if (thread_in_malloc && findings.leaks.order.count)
        ls_report_add_problem(foreign->report,
                              ls_arena_format(foreign->arena,
                                              "thread %" PRIu64 " was inside malloc, so the heap "
                                              "was not at rest",
                                              thread_in_malloc),
                              foreign->arena);
    return foreign->doubted;
}

ls_error ls_foreign_check(struct ls_foreign *foreign)
{
    struct ls_subject *subject = &foreign->subject;
    const struct ls_program *program = &foreign->program;
    ls_error error = ls_program_allocator_problem(program, false, foreign->arena);
    if (error)
        return error;
    subject->is_foreign = true;
    subject->loader = program->code.loader;
    subject->describer = ls_foreign_describer(foreign);
    LS_FOR_EACH (module, &program->modules)
        LS_MUST_PUSH(foreign->arena, &subject->modules, module->module);
    join_memory(foreign);
    ls_foreign_find_threads(foreign);
    if (program->libc == program->loader)
        add_protected_data(foreign);
    uint64_t thread_in_malloc = allow_for_threads_in_malloc(foreign);
    if ((error = ls_foreign_find_blocks(foreign)))
        return thread_in_malloc
                   ? ls_arena_format(foreign->arena, "thread %" PRIu64 " is inside malloc, and %s",
                                     thread_in_malloc, error)
                   : error;
    if (!foreign->knows_signal_stacks && ls_program_may_call(program, "sigaltstack")) {
        foreign->unclaimed_signal_stacks = subject->threads.count;
        subject->blocks.keeps_itself = may_be_signal_stack;
        subject->blocks.context = foreign;
    }
    struct ls_report *report = foreign->report;
    report->program = program->modules.items->module.path;
    report->allocator = (program->jemalloc ? program->jemalloc : program->libc)->module.path;
    report->processes = 1;
    report->page_size = (uint32_t)subject->page_size;
    report->is_lower_bound = true;
    return mark(foreign, thread_in_malloc);
}
