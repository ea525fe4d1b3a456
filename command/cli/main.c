/* The `leakscan` command: picks the subcommand. */
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "command/base/console.h"
#include "command/cli/subcommands.h"
#include "cpu.h"
#include "scanner/base/system.h"

#define SUBCOMMAND_ADDRESS(name) &ls_##name##_subcommand,
static const struct ls_subcommand *const subcommands[] = {LS_SUBCOMMANDS(SUBCOMMAND_ADDRESS) NULL};

static int show_help(int fd)
{
    struct ls_output out;
    ls_output_to_fd(&out, fd);
    ls_write_text(&out, "Usage: leakscan COMMAND [ARGUMENT]...\n"
                        "Finds memory leaks, and shows who allocates and who holds memory.\n\n"
                        "Commands:\n");
    for (const struct ls_subcommand *const *row = subcommands; *row; row++)
        if (!(*row)->hidden)
            ls_print(&out, "  %-11s %s\n", (*row)->name, (*row)->summary);
    ls_write_text(&out,
                  "\n'leakscan COMMAND --help' lists a command's options, and 'leakscan --version'"
                  "\nshows the version.\n\n"
                  "Exit status: 23 for leaks, 24 for a check that could not be made in full,\n"
                  "2 for bad arguments or a bad file.\n");
    return ls_finish_output(&out);
}

static int dispatch(int count, char **words, struct ls_arena *arena)
{
    if (count < 1) {
        show_help(STDERR_FILENO);
        return LS_STATUS_USAGE;
    }
    const char *name = words[0];
    if (!strcmp(name, "help") && count > 1)
        return ls_fail("try 'leakscan %s --help'", words[1]);
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help"))
        return show_help(STDOUT_FILENO);
    if (!strcmp(name, "--version"))
        return ls_show_version();
    for (const struct ls_subcommand *const *row = subcommands; *row; row++)
        if (!strcmp((*row)->name, name))
            return ls_subcommand_main(*row, count - 1, words + 1, arena);
    return ls_fail("unknown %s '%s'; see 'leakscan --help'", *name == '-' ? "option" : "command",
                   name);
}

struct invocation {
    int count;
    char **words;
    int status;
};

static void run(void *argument)
{
    struct invocation *invocation = argument;
    struct ls_arena arena = {0};
    invocation->status = dispatch(invocation->count, invocation->words, &arena);
    ls_arena_release(&arena);
}

/* The command inherits the limits of a program that may be content with far less stack than reading
 * debug information takes. They must stay as they are for the programs that it starts. */
static char *top_of_larger_stack(void)
{
    enum { STACK_SIZE = 8 << 20, GUARD_SIZE = 1 << 20 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= STACK_SIZE - GUARD_SIZE)
        return NULL;
    char *start = ls_system_map(GUARD_SIZE + STACK_SIZE, false);
    return start && !mprotect(start, GUARD_SIZE, PROT_NONE) ? start + GUARD_SIZE + STACK_SIZE
                                                            : NULL;
}

int main(int argc, char **argv)
{
    struct invocation invocation = {argc - 1, argv + 1, 0};
    char *stack = top_of_larger_stack();
    if (stack)
        ls_call_on_stack(run, &invocation, stack);
    else
        run(&invocation);
    return invocation.status;
}
