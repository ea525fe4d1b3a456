/* Where glibc keeps the stacks and TLS of another process's threads. */
#include <string.h>

#include "command/base/must.h"
#include "command/base/paths.h"
#include "command/outside/linux/program/processor.h"
#include "command/outside/linux/subject/foreign.h"
#include "scanner/base/sort.h"
#include "scanner/names/symbol_table.h"

enum { LARGEST_STATIC_TLS = 1 << 30, MOST_USER_STACKS = 1 << 16, ROOM_FOR_DESCRIPTOR = 4096 };

static const uint32_t *constant(void *context, const char *name)
{
    const struct ls_program *program = context;
    uintptr_t address = ls_program_symbol(program->libc, name);
    return address % sizeof(uint32_t)
               ? NULL
               : ls_space_at(&program->constants, address, 3 * sizeof(uint32_t));
}

/* Only a function says it, and nothing may be called. */
static void learn_static_tls(struct ls_libc *libc, const struct ls_program *program)
{
    uintptr_t accessor = ls_program_symbol(program->loader, "_dl_get_tls_static_info");
    const uint8_t *code = ls_space_at(&program->constants, accessor, LS_ACCESSOR_SIZE);
    uintptr_t variables[2];
    if (!code || !ls_accessor_variables(code, accessor, variables))
        return;
    size_t one = ls_program_word(program, variables[0]);
    size_t other = ls_program_word(program, variables[1]);
    size_t size = ls_max(one, other), alignment = ls_min(one, other);
    if (size < LARGEST_STATIC_TLS && alignment >= sizeof size && !(alignment & (alignment - 1))) {
        libc->static_size = size;
        libc->static_alignment = alignment;
    }
}

static void learn_older_layout(struct ls_foreign *foreign, uintptr_t loader_state)
{
    const struct ls_program *program = &foreign->program;
    LS_FOR_EACH (module, &program->modules) {
        if (!strstr(module->module.path, "/libpthread"))
            continue;
        struct ls_image file = module->module.image;
        file.slide = 0;
        ls_glibc_learn_older_layout(&foreign->libc, loader_state, &file,
                                    module->module.image.slide);
        return;
    }
    struct ls_image file;
    if (program->libc->file &&
        ls_map_module_file(&file,
                           ls_arena_format(foreign->arena, "%s/libpthread.so.0",
                                           ls_folder_of(program->libc->file, foreign->arena)),
                           NULL)) {
        ls_glibc_learn_older_layout(&foreign->libc, loader_state, &file, 0);
        ls_unmap_module_file(&file);
    }
}

/* Its descriptor alone names no stack. */
static bool is_main_thread(const struct ls_foreign *foreign, uintptr_t descriptor)
{
    const struct ls_libc *libc = &foreign->libc;
    const void *bytes =
        descriptor % sizeof descriptor
            ? NULL
            : ls_space_at(&foreign->subject.memory, descriptor, libc->descriptor_size);
    return bytes && !ls_glibc_stack(libc, descriptor, bytes, foreign->subject.page_size).end;
}

static uintptr_t find_main_thread(const struct ls_foreign *foreign)
{
    const struct ls_libc *libc = &foreign->libc;
    const struct ls_space *memory = &foreign->subject.memory;
    LS_FOR_EACH (thread, &foreign->subject.threads)
        if (is_main_thread(foreign, ls_descriptor_of(libc, thread->thread_pointer)))
            return thread->thread_pointer;
    uintptr_t link = ls_space_word(memory, libc->user_stacks);
    for (size_t count = 0; link && link != libc->user_stacks && count < MOST_USER_STACKS;
         count++, link = ls_space_word(memory, link))
        if (is_main_thread(foreign, link - libc->list))
            return link - libc->list - ls_descriptor_of(libc, 0);
    return 0;
}

/* The blocks of a thread that a fork left behind are not the child's to lose. */
static void add_orphans(struct ls_foreign *foreign)
{
    struct ls_subject *subject = &foreign->subject;
    struct ls_idle_threads idle = {0};
    ls_idle_threads_find(&idle, &foreign->thread_locals, ls_subject_space(subject), foreign->arena);
    LS_FOR_EACH (stack, &idle.orphaned) {
        struct ls_range tls = {stack->end - foreign->libc.static_size -
                                   foreign->libc.descriptor_size -
                                   2 * foreign->libc.static_alignment,
                               stack->end};
        tls.start = ls_align_down(tls.start, sizeof tls.start);
        const uintptr_t *words = ls_space_at(&subject->memory, tls.start, tls.end - tls.start);
        if (!words)
            continue;
        ls_ranges_add(&foreign->thread_locals, foreign->arena, tls);
        LS_MUST_PUSH(foreign->arena, &subject->held,
                     (struct ls_held_words){"a thread of the parent process", words,
                                            (tls.end - tls.start) / sizeof *words});
    }
}

/* Stacks and TLS are then scanned whole. That can only hide leaks. */
static void guess_thread_locals(struct ls_foreign *foreign)
{
    size_t size = ROOM_FOR_DESCRIPTOR;
    LS_FOR_EACH (module, &foreign->subject.modules) {
        struct ls_image_layout layout = ls_image_layout(&module->image);
        size = ls_min(size + layout.tls_size + layout.tls_alignment, LARGEST_STATIC_TLS);
    }
    LS_FOR_EACH (thread, &foreign->subject.threads)
        ls_ranges_add(&foreign->thread_locals, foreign->arena,
                      ls_glibc_tls(thread->thread_pointer, 0, size));
}

void ls_foreign_find_threads(struct ls_foreign *foreign)
{
    const struct ls_program *program = &foreign->program;
    struct ls_subject *subject = &foreign->subject;
    struct ls_libc *libc = &foreign->libc;
    uintptr_t loader_state = ls_program_symbol(program->loader, "_rtld_global");
    libc->module = program->libc->module.loaded;
    libc->tls_size =
        ls_min(ls_image_layout(&program->libc->module.image).tls_size, ROOM_FOR_DESCRIPTOR);
    libc->stack_end =
        ls_program_word(program, ls_program_symbol(program->loader, "__libc_stack_end"));
    learn_static_tls(libc, program);
    if (constant((void *)program, "_thread_db_sizeof_pthread"))
        ls_glibc_learn_layout(libc, loader_state, constant, (void *)program);
    else
        learn_older_layout(foreign, loader_state);

    if (ls_libc_mystery(libc) || !ls_space_at(&subject->memory, libc->stack_end, 1)) {
        guess_thread_locals(foreign);
        ls_ranges_sort(&foreign->thread_locals);
        return;
    }
    subject->libc = libc;
    libc->main_thread = find_main_thread(foreign);
    /* It has been joined, or a fork has left it behind with its variables in use. */
    if (!libc->main_thread)
        ls_ranges_add(
            &subject->registered, foreign->arena,
            subject->mappings.items[LS_COUNT_UP_TO(&subject->mappings, libc->stack_end) - 1].range);
    LS_FOR_EACH (thread, &subject->threads)
        ls_ranges_add(&foreign->thread_locals, foreign->arena,
                      ls_tls_of(libc, ls_descriptor_of(libc, thread->thread_pointer)));
    ls_ranges_sort(&foreign->thread_locals);
    add_orphans(foreign);
    ls_ranges_sort(&foreign->thread_locals);
}
