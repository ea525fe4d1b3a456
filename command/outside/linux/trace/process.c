/* Opens another process, and says what stands in the way. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "command/base/must.h"
#include "command/outside/linux/trace/captive.h"
#include "command/outside/linux/trace/permission.h"
#include "scanner/base/file.h"
#include "scanner/os/linux/proc.h"

enum { LONGEST_FILE = 1 << 20, STARTING_MS = 250, RETRY_US = 25000, MOST_ATTEMPTS = 12 };

const char *ls_captive_file(const struct ls_captive *captive, pid_t id, const char *name)
{
    struct ls_bytes text;
    return ls_file_read(ls_arena_format(captive->arena, "/proc/%d/%s", id, name), LONGEST_FILE,
                        captive->arena, &text)
               ? ""
               : (const char *)text.data;
}

bool ls_memory_read(void *fd, uintptr_t address, void *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(*(int *)fd, (char *)to + done, size - done, (off_t)(address + done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

ls_thread_ids ls_captive_list_threads(const struct ls_captive *captive)
{
    ls_thread_ids ids = {0};
    DIR *folder = opendir(ls_arena_format(captive->arena, "/proc/%d/task", captive->process));
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (*entry->d_name != '.')
            LS_MUST_PUSH(captive->arena, &ids, (pid_t)strtol(entry->d_name, NULL, 10));
    if (folder)
        closedir(folder);
    return ids;
}

ls_error ls_captive_open(struct ls_captive *captive, pid_t process, struct ls_arena *arena)
{
    *captive = (struct ls_captive){.process = process, .memory = -1, .root = -1, .arena = arena};
    captive->process =
        (pid_t)ls_proc_figure(ls_captive_file(captive, process, "status"), "Tgid:", 0);
    if (captive->process == getpid())
        return "it is leakscan itself";
    ls_thread_ids ids = ls_captive_list_threads(captive);
    LS_FOR_EACH (id, &ids)
        if (!captive->living &&
            ls_proc_figure(ls_captive_file(captive, *id, "status"), "VmSize:", 0))
            captive->living = *id;
    if (!captive->living)
        return "it does not exist, has ended or is a thread of the kernel";
    captive->memory =
        open(ls_arena_format(arena, "/proc/%d/mem", captive->living), O_RDWR | O_CLOEXEC);
    if (captive->memory < 0)
        return ls_why_not_traceable(captive, captive->living, errno);
    captive->root =
        open(ls_arena_format(arena, "/proc/%d/root", captive->living), O_PATH | O_CLOEXEC);
    /* Stops are announced by this signal, unless it is ignored. */
    signal(SIGCHLD, SIG_DFL);
    return NULL;
}

int64_t ls_captive_age_ms(const struct ls_captive *captive)
{
    enum { NAME_TO_START_TIME = 20 };
    const char *stat = strrchr(ls_captive_file(captive, captive->process, "stat"), ')');
    struct timespec now;
    if (!stat || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return 0;
    ls_proc_skip(&stat, NAME_TO_START_TIME);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000 -
           (int64_t)ls_proc_number(&stat, 10) * 1000 / sysconf(_SC_CLK_TCK);
}

/* The memory of a program that has been replaced reads as empty, where a bad address would fail. */
bool ls_captive_is_worth_retrying(const struct ls_captive *captive, unsigned attempts)
{
    char byte;
    if (captive->memory < 0 || attempts >= MOST_ATTEMPTS ||
        (pread(captive->memory, &byte, 1, 0) != 0 && ls_captive_age_ms(captive) > STARTING_MS))
        return false;
    usleep(RETRY_US);
    return true;
}

void ls_captive_close(struct ls_captive *captive)
{
    ls_captive_release(captive);
    if (captive->memory >= 0)
        close(captive->memory);
    if (captive->root >= 0)
        close(captive->root);
}

ls_error ls_captive_read_program(struct ls_captive *captive, const char *root,
                                 struct ls_program *program)
{
    struct ls_arena *arena = captive->arena;
    ls_mappings *mappings = LS_MUST_NEW(arena, ls_mappings, 1);
    const char *own_root = ls_arena_format(arena, "/proc/self/fd/%d", captive->root);
    /* After a chroot the paths are those that we see, and in a container those that it sees. */
    struct ls_program_source source = {.read = ls_memory_read,
                                       .context = &captive->memory,
                                       .mappings = mappings,
                                       .roots = {root ? root : "", own_root},
                                       .process_folder =
                                           ls_arena_format(arena, "/proc/%d", captive->living)};
    ls_error error = ls_mappings_read_of(captive->living, mappings, arena);
    if (error ||
        (error = ls_file_read(ls_arena_format(arena, "%s/auxv", source.process_folder),
                              LONGEST_FILE, arena, &source.auxiliary_vector)) ||
        (error = ls_program_read(program, source, NULL, arena)))
        return error;
    captive->c_library = program->libc->module.loaded.span;
    return NULL;
}
