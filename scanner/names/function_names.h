/* What stays of a function's name, whichever way it was compiled. */
#ifndef LS_NAMES_FUNCTION_NAMES_H
#define LS_NAMES_FUNCTION_NAMES_H

#include "scanner/base/common.h"

/* The length of a name, mangled or not, without a symbol version or the suffix of a compiler's
 * copy: ".constprop.0", ".cold", " [clone .isra.0]" and their like. */
size_t ls_name_length_without_suffix(const char *name);

/* Whether the name is in C++'s or Rust's encoding. */
bool ls_name_is_mangled(const char *name);

/* The identifier alone: "grow" of "bool pool<int>::grow<8>(long) const". Debug information has no
 * more than that for some inlined functions. */
struct ls_bytes ls_name_identifier(const char *name);

/* What follows the last '/'. */
const char *ls_file_name(const char *path);

/* The C and C++ libraries and the loader. Their insides differ between systems, and have names only
 * where debug files are installed. */
bool ls_is_system_library(const char *file_name);

/* Whether a source file or module is the C++ library's. Its templates are compiled into the
 * program, and stand between every container's blocks and the line that the user wrote. */
bool ls_is_cxx_library(const char *path);

#endif
