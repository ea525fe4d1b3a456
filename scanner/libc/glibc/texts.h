/* glibc's names for numbers. Unlike strerror and strsignal, these neither translate nor allocate.
 * This file's source also has ls_system_error_text(). */
#ifndef LS_LIBC_GLIBC_TEXTS_H
#define LS_LIBC_GLIBC_TEXTS_H

/* Such as "USR2", or NULL. */
const char *ls_signal_abbreviation(int signal);

#endif
