/* Turns the linker's names for C++ and Rust into those of the source. */
#ifndef LS_COMMAND_SYMBOLS_DEMANGLE_H
#define LS_COMMAND_SYMBOLS_DEMANGLE_H

#include "scanner/base/arena.h"

/* The demangled name, in the arena, or else `name` itself. */
const char *ls_demangle(const char *name, struct ls_arena *arena);

#endif
