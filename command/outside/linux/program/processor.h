/* What reading another process needs to know of the processor. */
#ifndef LS_COMMAND_OUTSIDE_LINUX_PROGRAM_PROCESSOR_H
#define LS_COMMAND_OUTSIDE_LINUX_PROGRAM_PROCESSOR_H

#include <elf.h>
#include <sys/procfs.h>

#include "scanner/os/registers.h"

extern const Elf64_Half ls_own_machine;

enum { LS_ACCESSOR_SIZE = 48 };

/* The addresses of the first two variables that the few instructions at `address` load. */
bool ls_accessor_variables(const uint8_t code[LS_ACCESSOR_SIZE], uintptr_t address,
                           uintptr_t variables[2]);

void ls_thread_from_status(struct ls_stopped_thread *thread, const struct elf_prstatus *status);

/* Takes what it can use from one of the notes that follow a thread's status in a core. */
void ls_thread_from_note(struct ls_stopped_thread *thread, Elf64_Word type, struct ls_bytes note);

#endif
