/* The members of a snapshot, as tables that serve both writing and reading.
 * docs/snapshot-format.md describes them. */
#ifndef LS_MODEL_SNAPSHOT_SCHEMA_H
#define LS_MODEL_SNAPSHOT_SCHEMA_H

#include "scanner/model/model.h"

#define LS_SNAPSHOT_FORMAT "leakscan-snapshot"
/* Only a sampled snapshot has the newer version: older readers would take its stacks for whole. */
enum { LS_FIRST_SNAPSHOT_VERSION = 1, LS_SNAPSHOT_VERSION = 2 };

/* A member's C type and JSON form. Absent, it is "", LS_NONE for an index, and otherwise zero. */
enum ls_field_type {
    LS_FIELD_TEXT,   /* const char *, a string. */
    LS_FIELD_FLAG,   /* bool. */
    LS_FIELD_U32,    /* uint32_t, a number. */
    LS_FIELD_I64,    /* int64_t, or a uint64_t that fits one; a number. */
    LS_FIELD_HEX,    /* uint64_t, a string such as "0x1f". */
    LS_FIELD_INDEX,  /* uint32_t, a number: a position in the report's vector at `target`. */
    LS_FIELD_AMOUNT, /* struct ls_amount, [bytes, blocks]. */
    LS_FIELD_KIND,   /* An enum, one of the strings in `names`. */
    LS_FIELD_RECORD, /* A struct, an object with `members`. */
    LS_FIELD_VECTOR, /* An LS_VECTOR, an array of `item`. */
    LS_FIELD_ARRAY,  /* A pointer, with a uint32_t count at `count_offset`; an array of `item`. */
};

struct ls_field {
    const char *key; /* NULL in an item, and in the row that ends `members`. */
    enum ls_field_type type;
    bool optional; /* A vector that is left out when it is empty. */
    size_t offset; /* In the enclosing struct; 0 in an item. */
    size_t size;   /* Of an item. */
    size_t count_offset;
    size_t target;            /* An offset in struct ls_report. */
    const char *const *names; /* Ends with NULL. */
    const struct ls_field *members;
    const struct ls_field *item;
};

/* The members of struct ls_report. */
extern const struct ls_field ls_snapshot_members[];

/* The keys of enum ls_resident_kind. */
extern const char *const ls_resident_kinds[];

/* How every LS_VECTOR begins. */
struct ls_list {
    char *items;
    size_t count;
};

/* The items of a vector or array in `record`, and the way to give it some. */
struct ls_list ls_field_list(const struct ls_field *field, const char *record);
void ls_field_set_list(const struct ls_field *field, char *record, struct ls_list list);

#endif
