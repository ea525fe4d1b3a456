/* Which rule excused a stack in an earlier check. Matching needs names, which cost a hundred times
 * what a small check does. It takes no lock, and a key means the same in any process. */
#ifndef LS_SUPPRESS_RULE_CACHE_H
#define LS_SUPPRESS_RULE_CACHE_H

#include <stdatomic.h>

#include "scanner/model/model.h"

/* Zeroed, it is empty. An entry is the top of a key, then the rule's index plus two. */
struct ls_rule_cache {
    _Atomic uint64_t entries[8192];
};

/* From what is known before naming. `rules_hash` tells one set of rules from another. */
uint64_t ls_rule_cache_key(const struct ls_report *report, const struct ls_stack *stack,
                           bool direct, uint64_t rules_hash);

/* `rule` is LS_NONE for a stack that no rule excuses. */
bool ls_rule_cache_get(const struct ls_rule_cache *cache, uint64_t key, uint32_t *rule);
void ls_rule_cache_put(struct ls_rule_cache *cache, uint64_t key, uint32_t rule);

#endif
