/* Counts allocations by thread and stack. One count for all would differ from run to run with the
 * threads' races, and with anything else that the program allocates. */
#include <pthread.h>

#include "runtime/explain/linux/parts.h"
#include "runtime/stacks/frames.h"
#include "runtime/stacks/modules.h"
#include "runtime/stacks/store.h"
#include "scanner/base/memory.h"
#include "scanner/base/system.h"
#include "scanner/os/threads.h"

enum {
    MOST_SITES = 1 << 20,
    INDEX_SIZE = 2 * MOST_SITES,
    DEEPEST_STACK = 1024,
    RECENT_THREADS = 4096,
    /* The main thread, and those that the C library starts for itself. */
    FIRST_THREAD = 1,
};

static_assert(MOST_SITES < 1 << LS_LEDGER_SITE_BITS, "the ledger has room for a site's number");

#define OWN static __thread __attribute__((tls_model("initial-exec")))
OWN uint32_t own_name, own_children;
OWN bool is_creating;

static _Atomic uint32_t *site_index, site_count;
static _Atomic uint64_t describing;

/* Held while a thread is being created, so that it cannot ask for its name too early. */
static _Atomic uint64_t naming;
static struct named_thread {
    uintptr_t thread;
    uint32_t name;
} * names;
static size_t name_count;

static uint32_t thread_name(void)
{
    if (LS_LIKELY(own_name))
        return own_name;
    own_name = FIRST_THREAD;
    if (ls_thread_id() == (uint64_t)ls_system_pid())
        return own_name;
    ls_lock(&naming);
    for (size_t age = 1; age <= ls_min(name_count, RECENT_THREADS); age++) {
        const struct named_thread *entry = &names[(name_count - age) % RECENT_THREADS];
        if (entry->thread == (uintptr_t)pthread_self()) {
            own_name = entry->name;
            break;
        }
    }
    ls_unlock(&naming);
    return own_name;
}

void ls_explain_before_thread(void)
{
    thread_name();
    if (!is_creating)
        ls_lock(&naming);
    is_creating = true;
}

void ls_explain_after_thread(uintptr_t created)
{
    if (!is_creating)
        return;
    uint32_t name = (uint32_t)ls_hash_word((uint64_t)own_name << 32 | own_children++);
    if (created)
        names[name_count++ % RECENT_THREADS] = (struct named_thread){created, name | 2};
    is_creating = false;
    ls_unlock(&naming);
}

bool ls_sites_open(void)
{
    site_index = ls_memory_map(INDEX_SIZE * sizeof *site_index);
    ls_desk.sites = ls_memory_map(MOST_SITES * sizeof *ls_desk.sites);
    names = ls_memory_map(RECENT_THREADS * sizeof *names);
    return site_index && ls_desk.sites && names;
}

static uint32_t first_wanted(uint64_t stack, uint32_t thread)
{
    const struct ls_birth *births = ls_casebook->births;
    size_t count = ls_casebook->birth_count;
    size_t at = ls_count_up_to(births, count, sizeof *births, stack - 1);
    for (; at < count && births[at].stack == stack; at++) {
        uint64_t command = ls_casebook->cases[births[at].case_index].command;
        if ((births[at].thread == thread || births[at].thread == LS_ANY_THREAD) &&
            (!command || command == ls_command_key))
            return (uint32_t)at;
    }
    return LS_NONE;
}

static LS_NOINLINE struct ls_site describe(uint64_t key)
{
    static uint32_t frames[DEEPEST_STACK];
    struct ls_site site = {.key = key, .wanted = LS_NONE};
    uintptr_t *code =
        ls_casebook->is_following ? ls_memory_permanent((LS_SITE_DEPTH + 1) * sizeof *code) : NULL;
    bool cut;
    ls_lock(&describing);
    size_t depth = ls_stack_frames((uint32_t)key, frames, DEEPEST_STACK, &cut);
    for (size_t at = 0, kept = 0; at < ls_min(depth, DEEPEST_STACK); at++) {
        const struct ls_code_frame *frame = ls_code_frame(frames[at]);
        if (frame->hook_plus_one || !frame->module)
            continue;
        const struct ls_known_module *module = ls_known_module(frame->module);
        site.stack = ls_birth_key_add(site.stack, module->build_id, module->path, frame->offset);
        if (code && kept < LS_SITE_DEPTH)
            code[kept++] = module->slide + frame->offset;
    }
    ls_unlock(&describing);
    site.code = code;
    if (ls_casebook->is_following)
        site.wanted = first_wanted(site.stack, ls_site_thread(&site));
    return site;
}

uint32_t ls_site_of(uint32_t stack)
{
    uint64_t key = (uint64_t)thread_name() << 32 | stack;
    uint32_t fresh = 0;
    for (size_t at = key * 0x9e3779b97f4a7c15U >> 40;; at++) {
        _Atomic uint32_t *slot = &site_index[at % INDEX_SIZE];
        uint32_t site = *slot;
        if (LS_UNLIKELY(!site)) {
            if (!fresh && (site_count >= MOST_SITES || (fresh = ++site_count) >= MOST_SITES))
                return 0;
            ls_desk.sites[fresh] = describe(key);
            if (atomic_compare_exchange_strong(slot, &site, fresh))
                return fresh;
        }
        if (ls_desk.sites[site].key == key)
            return site;
    }
}

void ls_sites_after_fork(void)
{
    naming = describing = 0;
}
