/* An ELF core file, as the kernel and gdb write it. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_CORE_CORE_FILE_H
#define LS_COMMAND_OUTSIDE_LINUX_CORE_CORE_FILE_H

#include "scanner/base/space.h"
#include "scanner/os/registers.h"
#include "scanner/pages/mappings.h"

struct ls_core {
    struct ls_space memory; /* Leads into the file. */
    ls_mappings mappings;   /* Also of files whose contents were left out. */
    LS_VECTOR(struct ls_stopped_thread) threads;
    struct ls_bytes auxiliary_vector;
    int pid;
    const char *command;
    bool is_from_gdb; /* Which leaves no trace of anonymous memory that it left out. */
};

ls_error ls_core_read(struct ls_core *core, struct ls_bytes file, struct ls_arena *arena);

#endif
