/* Reads what `atos -i` prints. It needs no Apple header, so that it is tested everywhere. */
#ifndef LS_COMMAND_SYMBOLS_DARWIN_ATOS_H
#define LS_COMMAND_SYMBOLS_DARWIN_ATOS_H

#include "command/symbols/debug_info.h"

/* The places of one address, inlined ones first. It has none if atos knew no line. */
typedef LS_VECTOR(struct ls_source_place) ls_atos_places;

/* Gives the places of `count` addresses, or NULL if the text does not answer just so many. */
ls_atos_places *ls_atos_read(struct ls_bytes text, size_t count, struct ls_arena *arena);

#endif
