/* Tells the valid UTF-8 in a name from stray bytes. */
#ifndef LS_TEXT_UTF8_H
#define LS_TEXT_UTF8_H

#include "scanner/base/common.h"

enum { LS_REPLACEMENT_CHARACTER = 0xfffd };

/* Decodes the character that begins the terminated `text` and returns its length in bytes, or 0
 * for a byte that begins no valid character: overlong forms and surrogates are invalid. */
size_t ls_utf8_decode(const char *text, uint32_t *character);

#endif
