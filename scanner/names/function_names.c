#include "scanner/names/function_names.h"

#include <string.h>

static bool begins_suffix(const char *at)
{
    static const char *const suffixes[] = {
        "constprop", "isra",   "part",       "cold",   "lto_priv",    "llvm",
        "clone",     "__uniq", "localalias", "__part", "specialized", "argprom",
    };
    if (at[1] >= '0' && at[1] <= '9')
        return true;
    for (size_t i = 0; i < LS_COUNT_OF(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if (!strncmp(at + 1, suffixes[i], length) && (!at[1 + length] || at[1 + length] == '.'))
            return true;
    }
    return false;
}

size_t ls_name_length_without_suffix(const char *name)
{
    const char *at = name;
    for (; *(at += strcspn(at, ".@[")); at++) {
        if (at == name)
            continue;
        if (at[-1] == ' ' && !strncmp(at, "[clone ", 7))
            return (size_t)(at - 1 - name);
        /* Rust's older encoding spells "::" as "..". */
        if (*at == '@' || (*at == '.' && at[-1] != '.' && begins_suffix(at)))
            break;
    }
    return (size_t)(at - name);
}

bool ls_name_is_mangled(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

static bool is_identifier_letter(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '~' || letter == '$' ||
           (uint8_t)letter >= 0x80;
}

static bool spells(const char *word, size_t length, const char *text)
{
    return length == strlen(text) && !memcmp(word, text, length);
}

struct ls_bytes ls_name_identifier(const char *name)
{
    const char *end = name + ls_name_length_without_suffix(name);
    struct ls_bytes last = {(const uint8_t *)name, (size_t)(end - name)};
    unsigned nesting = 0;
    for (const char *at = name; at < end;) {
        size_t length = 0;
        while (at + length < end && is_identifier_letter(at[length]))
            length++;
        if (!length) {
            nesting += strchr("<([{", *at) != NULL;
            nesting -= nesting && strchr(">)]}", *at);
            at++;
            continue;
        }
        if (!nesting && !spells(at, length, "const") && !spells(at, length, "volatile"))
            last = (struct ls_bytes){(const uint8_t *)at, length};
        /* The brackets of an operator's name do not pair. */
        if (!nesting && spells(at, length, "operator"))
            break;
        at += length;
    }
    return last;
}

const char *ls_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool ls_is_system_library(const char *file_name)
{
    static const char *const prefixes[] = {"libc.so",  "libc-2.",      "libpthread", "libdl.so",
                                           "ld-linux", "libstdc++.so", "libc++.so",  "libsystem_"};
    for (size_t i = 0; *file_name == 'l' && i < LS_COUNT_OF(prefixes); i++)
        if (!strncmp(file_name, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

bool ls_is_cxx_library(const char *path)
{
    const char *name = ls_file_name(path);
    return strstr(path, "/include/c++/") || !strncmp(name, "libstdc++.", 10) ||
           !strncmp(name, "libc++.", 7) || !strncmp(name, "libc++abi.", 10);
}
