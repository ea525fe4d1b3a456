#include "runtime/life/linux/attach.h"

#include <string.h>

#include "leakscan.h"
#include "runtime/hooks/linux/binding/late_binding.h"
#include "runtime/hooks/linux/binding/other_heaps.h"
#include "runtime/host/platform.h"
#include "runtime/live/live.h"
#include "runtime/options/settings.h"
#include "runtime/record/record.h"
#include "runtime/record/sampling.h"
#include "scanner/base/output.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/protocol/attach.h"
#include "scanner/table/update.h"

enum { FEWEST_FRAMES = 2 };

static char options_variable[4 * LS_PATH_MAX];
static bool is_attached;

bool ls_was_loaded_to_attach(void)
{
    const struct link_map *own = ls_own_link_map();
    return own && !strncmp(own->l_name, LS_ATTACH_PREFIX, strlen(LS_ATTACH_PREFIX));
}

char *const *ls_attach_environment(void)
{
    static char *variables[2];
    variables[0] = options_variable;
    return variables;
}

static void forget_block(void *writer, const struct ls_block *block)
{
    ls_table_remove(&ls_runtime.table, writer, block->address, NULL, false);
}

/* Any of them may have been freed since, and its place given to another. */
static void forget_blocks(void)
{
    struct ls_call call = LS_ENTER(LS_HOOK_COUNT);
    if (!call.thread)
        return;
    ls_set_phase(call.thread, LS_IN_RECORDS);
    ls_table_each_block(&ls_runtime.table, forget_block, &call.thread->writer);
    ls_leave(call);
}

static void take_new_options(void)
{
    char *const *arguments, *const *environment;
    ls_platform_vectors(&arguments, &environment);
    ls_settings.suppression_files.count = 0;
    ls_settings.suppressions_problem = NULL;
    ls_settings_load(arguments, environment, ls_program_options());
    ls_runtime.max_frames =
        (uint32_t)ls_max(ls_settings.options.malloc_context_size, FEWEST_FRAMES);
    ls_sampling_set_rate((uint32_t)ls_settings.options.sample);
}

static ls_error begin_recording(const char *options)
{
    if (ls_format(options_variable, sizeof options_variable, "LEAKSCAN_OPTIONS=%s", options) >=
        sizeof options_variable)
        return "the options are too long";
    ls_sampling.walks_heap = true;
    if (ls_runtime.mode == LS_RECORDING) {
        forget_blocks();
        take_new_options();
    }
    if (!ls_start() || !ls_next.is_glibc)
        return "it has another memory checker, or another allocator than glibc's";
    if (!ls_bind_hooks_late(true)) {
        ls_bind_hooks_late(false);
        return "the tables of its modules cannot be changed";
    }
    is_attached = true;
    ls_watch_other_heaps();
    ls_start_services();
    return NULL;
}

static ls_error attach(const char *options)
{
    if (ls_live_is_ending())
        return LS_CONTROL_BUSY;
    bool begins = ls_was_loaded_to_attach() && !is_attached;
    if (!begins && *options)
        return "leakscan is already recording in it, with options that cannot be changed now";
    if (!begins && ls_runtime.mode != LS_RECORDING)
        return "leakscan is in it, but stands aside for another memory checker";
    ls_error error = begins ? begin_recording(options) : NULL;
    return error ? error : ls_live_listen();
}

static ls_error detach(void)
{
    if (!is_attached && !ls_settings.options.listen)
        return "leakscan is neither attached to it nor listening in it";
    ls_live_stop_listening(is_attached);
    if (!is_attached)
        return NULL;
    is_attached = false;
    ls_settings.check_at_exit = false;
    return ls_bind_hooks_late(false) ? NULL : "the tables of its modules cannot be changed back";
}

LS_EXPORT ls_error leakscan_control(uintptr_t request, const char *argument)
{
    switch (request) {
    case LS_CONTROL_ATTACH:
        return attach(argument);
    case LS_CONTROL_DETACH:
        return detach();
    case LS_CONTROL_KEEP:
        leakscan_ignore(argument);
        return NULL;
    default:
        return "its leakscan is older than this command";
    }
}
