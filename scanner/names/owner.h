/* Tells the program's own code from the system's, by where its source or module lies. */
#ifndef LS_NAMES_OWNER_H
#define LS_NAMES_OWNER_H

#include "scanner/base/common.h"

enum ls_code_owner { LS_PROGRAM_CODE, LS_SYSTEM_CODE, LS_CXX_LIBRARY_CODE };

/* Whether a source file or module lies where the system and its compilers keep theirs. */
bool ls_belongs_to_system(const char *path);

/* Any of the three may be "". Code that is in no file or module is not the program's. */
enum ls_code_owner ls_code_owner_of(const char *function, const char *file, const char *module);

#endif
