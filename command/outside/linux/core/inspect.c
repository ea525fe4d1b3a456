/* A core file as the subject of a check. What it lacks may have held pointers. */
#include "command/outside/linux/core/inspect.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "command/base/must.h"
#include "command/outside/linux/subject/foreign.h"
#include "scanner/base/file.h"
#include "scanner/base/sort.h"

#define WHY_LEFT_OUT "see /proc/PID/coredump_filter and MADV_DONTDUMP"

struct job {
    const struct ls_core *core;
    struct ls_foreign foreign;
};

static bool read_core(void *context, uintptr_t address, void *to, size_t size)
{
    const void *bytes = ls_space_at(context, address, size);
    if (bytes)
        memcpy(to, bytes, size);
    return bytes;
}

static struct ls_mapping *mapping_at(const ls_mappings *mappings, uintptr_t address)
{
    size_t before = LS_COUNT_UP_TO(mappings, address);
    return before && address < mappings->items[before - 1].range.end ? &mappings->items[before - 1]
                                                                     : NULL;
}

/* The kernel also leaves out what was never touched, which in a module is likely. */
static const struct ls_mapping *find_left_out(const struct job *job)
{
    LS_FOR_EACH (mapping, &job->core->mappings) {
        struct ls_range last = {mapping->range.end - 1, mapping->range.end};
        if (mapping->writable && mapping->kind != LS_MAPPING_FILE &&
            !ls_space_piece(&job->core->memory, last) &&
            !ls_program_module_at(&job->foreign.program,
                                  ls_align_down(last.start, job->foreign.subject.page_size)))
            return mapping;
    }
    return NULL;
}

/* A variable that has the start of a page between the mappings is the only sign that gdb leaves. */
static uintptr_t find_dangling_page(const struct job *job, const struct ls_root_set *roots)
{
    const struct ls_program *program = &job->foreign.program;
    const struct ls_subject *subject = &job->foreign.subject;
    uintptr_t highest = program->loader->module.loaded.span.end + (1UL << 30);
    struct ls_range likely = {highest - ls_min(highest, 1UL << 40), highest};
    LS_FOR_EACH (span, &roots->spans) {
        const struct ls_program_module *module = ls_program_module_at(program, span->range.start);
        const struct ls_piece *piece = ls_space_piece(&subject->memory, span->range);
        if (span->kind != LS_ROOT_GLOBAL || !piece || module == program->libc ||
            module == program->loader)
            continue;
        for (uintptr_t at = ls_align_up(span->range.start, sizeof at);
             at + sizeof at <= span->range.end; at += sizeof at) {
            uintptr_t word = *(const uintptr_t *)ls_piece_at(piece, at);
            if (ls_range_has(likely, word) && word % subject->page_size == 0 &&
                !mapping_at(&subject->mappings, word) && !mapping_at(&subject->mappings, word - 1))
                return word;
        }
    }
    return 0;
}

static ls_error doubt(void *context, struct ls_root_set *roots)
{
    struct job *job = context;
    const struct ls_mapping *absent = find_left_out(job);
    uintptr_t address = absent ? absent->range.start : 0;
    if (!absent && job->core->is_from_gdb && ls_program_may_call(&job->foreign.program, "madvise"))
        address = find_dangling_page(job, roots);
    if (address)
        return ls_arena_format(job->foreign.arena,
                               "it lacks the memory at 0x%" PRIxPTR
                               ", which may have pointed to the "
                               "blocks that seem lost; " WHY_LEFT_OUT,
                               address);
    if (ls_program_may_call(&job->foreign.program, "epoll_ctl"))
        job->foreign.inspection->tell(
            "a core does not have epoll sets, so a block that only one of "
            "them pointed to is shown as leaked");
    return NULL;
}

/* Of the mappings that gdb left out, only the files tell which were code. */
static void complete_mappings(struct job *job)
{
    const struct ls_program *program = &job->foreign.program;
    const ls_mappings *mappings = &job->core->mappings;
    struct ls_mapping *mapping =
        mapping_at(mappings, ls_program_value(&program->source, AT_RANDOM));
    if (mapping)
        mapping->kind = LS_MAPPING_MAIN_STACK;
    LS_FOR_EACH (module, &program->modules) {
        struct ls_section_walk walk = {.image = &module->module.image};
        for (struct ls_section section; ls_section_next(&walk, &section);)
            if (section.executable && section.size &&
                (mapping = mapping_at(mappings, section.address)))
                mapping->executable = true;
    }
}

static ls_error check(struct job *job)
{
    const struct ls_core *core = job->core;
    struct ls_foreign *foreign = &job->foreign;
    const struct ls_inspection *inspection = foreign->inspection;
    struct ls_program_source source = {.read = read_core,
                                       .context = (void *)&core->memory,
                                       .mappings = &core->mappings,
                                       .auxiliary_vector = core->auxiliary_vector,
                                       .roots = {inspection->root ? inspection->root : "", ""},
                                       .debug_folders = inspection->debug_folders};
    size_t page_size = ls_program_value(&source, AT_PAGESZ);
    uintptr_t loader = ls_program_value(&source, AT_BASE);
    if (page_size < 4096 || page_size > 65536 || (page_size & (page_size - 1)))
        return "its notes are damaged";
    if (!ls_space_at(&core->memory, ls_program_value(&source, AT_RANDOM), 1))
        return "it was written without the process's private memory; " WHY_LEFT_OUT;
    if (loader && !ls_space_at(&core->memory, loader, 1))
        return "it was written without the headers of its modules; " WHY_LEFT_OUT;
    ls_error error = ls_program_read(&foreign->program, source, NULL, foreign->arena);
    if (error)
        return error;
    complete_mappings(job);
    foreign->memory = core->memory;
    foreign->subject.page_size = page_size;
    foreign->subject.mappings = core->mappings;
    LS_FOR_EACH (thread, &core->threads)
        LS_MUST_PUSH(foreign->arena, &foreign->subject.threads, *thread);
    if ((error = ls_foreign_check(foreign)))
        return !foreign->doubted && find_left_out(job)
                   ? ls_arena_format(foreign->arena,
                                     "it lacks some memory (" WHY_LEFT_OUT "), or %s", error)
                   : error;
    ls_foreign_name(foreign);
    return NULL;
}

ls_error ls_core_check(const struct ls_core *core, const struct ls_inspection *inspection,
                       struct ls_report *report, struct ls_arena *arena)
{
    struct job *job = LS_MUST_NEW(arena, struct job, 1);
    *report = (struct ls_report){.command = core->command, .directory = "", .pid = core->pid};
    job->core = core;
    job->foreign = (struct ls_foreign){
        .inspection = inspection, .report = report, .arena = arena, .doubt = doubt, .context = job};
    ls_error error = check(job);
    ls_program_close(&job->foreign.program, NULL);
    return error;
}

ls_error ls_inspect_core(const char *path, const struct ls_inspection *inspection,
                         struct ls_report *report, bool *is_bad_file, struct ls_arena *arena)
{
    struct ls_bytes file = {0};
    struct ls_core core;
    struct stat status;
    ls_error error = ls_file_map(path, &file);
    error = error ? error : ls_core_read(&core, file, arena);
    *is_bad_file = error;
    error = error ? error : ls_core_check(&core, inspection, report, arena);
    if (!error && stat(path, &status) == 0)
        report->unix_time = status.st_mtime;
    ls_file_unmap(&file);
    return error ? ls_arena_format(arena, "cannot inspect %s: %s", path, error) : NULL;
}
