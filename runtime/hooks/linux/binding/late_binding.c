#include "runtime/hooks/linux/binding/late_binding.h"

#include "hook_support.h"
#include "runtime/hooks/linux/binding/rebind.h"
#include "runtime/host/runtime.h"

/* The C++ library's operators call these. The first four are those that the loader calls too. */
static const char *const names[] = {
    "malloc",         "calloc",          "realloc",       "free",
    "posix_memalign", "aligned_alloc",   "memalign",      "valloc",
    "pvalloc",        "__libc_malloc",   "__libc_calloc", "__libc_realloc",
    "__libc_free",    "__libc_memalign", "mprotect",      "pkey_mprotect",
    "madvise",        "sigaltstack",     "chroot"};

enum { LOADERS_NAMES = 4 };

/* As they were before the first change. */
static struct ls_definition originals[LS_COUNT_OF(names)];

static bool bind_one(size_t i, bool in)
{
    uintptr_t hook = (uintptr_t)ls_find_in(ls_own_link_map(), names[i]).address;
    bool is_first_time = !originals[i].address;
    if (is_first_time)
        originals[i] = ls_find_in(ls_libc_link_map(), names[i]);
    if (!originals[i].address || !hook)
        return true;
    /* These stay: what is known of a module must be dropped when the loader frees its record. */
    if (is_first_time && i < LOADERS_NAMES && !ls_rebind_in_loader(originals[i], hook))
        return false;
    return in ? ls_rebind_everywhere(names[i], originals[i], hook)
              : ls_unbind_everywhere(names[i], originals[i], hook);
}

/* It runs under the lock that keeps the loader from unmapping modules. */
static int bind_all(struct dl_phdr_info *module, size_t size, void *in)
{
    (void)module;
    (void)size;
    bool all = true;
    for (size_t i = 0; i < LS_COUNT_OF(names); i++)
        all &= bind_one(i, *(bool *)in);
    return all ? 1 : -1;
}

bool ls_bind_hooks_late(bool in)
{
    if (ls_find_first("free").module == ls_libc_link_map())
        ls_runtime.unloading_code = ls_next.loader;
    __typeof__(dl_iterate_phdr) *under_lock = ls_find_in_glibc("dl_iterate_phdr").address;
    return under_lock(bind_all, &in) > 0;
}
