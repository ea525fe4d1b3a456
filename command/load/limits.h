/* What keeps a damaged or hostile file from taking the machine. docs/command.md states them. */
#ifndef LS_COMMAND_LOAD_LIMITS_H
#define LS_COMMAND_LOAD_LIMITS_H

enum {
    LS_MAX_FILE_MIB = 1024,
    LS_MAX_LOADED_MIB = 2048,
    /* "{}," is 3 bytes in a file and some 200 as a stack. No real snapshot swells like that. */
    LS_FREELY_LOADED_MIB = 64,
    LS_MAX_LOADED_PER_TOKEN = 40,
    LS_MAX_TOKEN_MIB = 8,
    LS_MAX_NESTING = 64,
    LS_MAX_STACK_DEPTH = 4096, /* Also the most inlined functions in one frame. */
    /* The magnitudes of one member, over a whole list, stay below 2 to this power. That leaves room
     * to add a few such sums, and to subtract two reports, without checking for overflow. */
    LS_MAX_SUM_BITS = 60,
};

#endif
