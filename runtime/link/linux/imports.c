/* Every function of the C library that the runtime calls. A program may define any of these names
 * for itself, or wrap them with code that allocates or locks, and the loader would bind an import
 * to that. So each has a hidden definition here, which goes straight to glibc's.
 * To call another function, add its name below. Its arguments must be integers or pointers. */
#include "scanner/libc/glibc/symbols.h"

#define HIDDEN __attribute__((visibility("hidden")))

typedef uintptr_t word;
typedef word any_function(word, word, word, word, word, word);

/* Found on first use, because a hook may be the first of our code to run. */
static LS_NOINLINE word bind_and_call(word a, word b, word c, word d, word e, word f,
                                      any_function *_Atomic *real, const char *name)
{
    *real = (any_function *)ls_find_in_glibc(name).address;
    return (*real)(a, b, c, d, e, f);
}

#define IMPORT(name)                                                                            \
    HIDDEN any_function import_##name __asm__(#name);                                           \
    word import_##name(word a, word b, word c, word d, word e, word f)                          \
    {                                                                                           \
        static any_function *_Atomic real;                                                      \
        any_function *known = real;                                                             \
        return known ? known(a, b, c, d, e, f) : bind_and_call(a, b, c, d, e, f, &real, #name); \
    }

IMPORT(__errno_location)
IMPORT(__register_atfork)
IMPORT(abort)
IMPORT(dlopen)
IMPORT(dlsym)
IMPORT(exit)
IMPORT(fflush)
IMPORT(ftrylockfile)
IMPORT(getauxval)
IMPORT(getpagesize)
IMPORT(memchr)
IMPORT(memcmp)
IMPORT(memmem)
IMPORT(memmove)
IMPORT(memrchr)
IMPORT(pthread_attr_destroy)
IMPORT(pthread_attr_init)
IMPORT(pthread_attr_setdetachstate)
IMPORT(pthread_attr_setstacksize)
IMPORT(pthread_self)
IMPORT(sigaction)
IMPORT(strcasecmp)
IMPORT(strchr)
IMPORT(strcspn)
IMPORT(strlen)
IMPORT(strncasecmp)
IMPORT(strncmp)
IMPORT(strnlen)
IMPORT(strpbrk)
IMPORT(strrchr)
IMPORT(strspn)
IMPORT(strstr)
/* Compilers make calls of these out of others. */
IMPORT(bcmp)
IMPORT(stpcpy)
IMPORT(strcpy)

HIDDEN word import_pthread_atfork(word before, word in_parent,
                                  word in_child) __asm__("pthread_atfork");
word import_pthread_atfork(word before, word in_parent, word in_child)
{
    return import___register_atfork(before, in_parent, in_child, 0, 0, 0);
}

typedef word clone_function(word, word, word, word, word, word, word);
HIDDEN clone_function import_clone __asm__("clone");
word import_clone(word a, word b, word c, word d, word e, word f, word g)
{
    return ((clone_function *)ls_find_in_glibc("clone").address)(a, b, c, d, e, f, g);
}

/* The look-up itself may need the last three, so they get by without it while it runs. */

static word copy_bytes(word to, word from, word size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile uint8_t *)to)[i] = ((const uint8_t *)from)[i];
    return to;
}

static word fill_bytes(word to, word byte, word size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile uint8_t *)to)[i] = (uint8_t)byte;
    return to;
}

static word compare_texts(word first, word second, word unused)
{
    (void)unused;
    const volatile uint8_t *a = (const uint8_t *)first, *b = (const uint8_t *)second;
    for (; *a && *a == *b; a++)
        b++;
    return (word)(*a - *b);
}

typedef word basic_function(word, word, word);

static LS_NOINLINE word bind_basic_and_call(word a, word b, word c, basic_function *_Atomic *real,
                                            const char *name, basic_function *stand_in)
{
    *real = stand_in;
    basic_function *found = (basic_function *)ls_find_in_glibc(name).address;
    *real = found;
    return found(a, b, c);
}

#define IMPORT_BASIC(name, stand_in)                                                          \
    HIDDEN basic_function import_##name __asm__(#name);                                       \
    word import_##name(word a, word b, word c)                                                \
    {                                                                                         \
        static basic_function *_Atomic real;                                                  \
        basic_function *known = real;                                                         \
        return known ? known(a, b, c) : bind_basic_and_call(a, b, c, &real, #name, stand_in); \
    }

IMPORT_BASIC(memcpy, copy_bytes)
IMPORT_BASIC(memset, fill_bytes)
IMPORT_BASIC(strcmp, compare_texts)
