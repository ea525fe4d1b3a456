#include "command/load/builder.h"

#include <string.h>

#include "command/load/limits.h"

static const struct ls_field whole_report = {.type = LS_FIELD_RECORD,
                                             .members = ls_snapshot_members};
static const struct ls_field half_of_amount = {.type = LS_FIELD_I64};

/* Where the outermost `depth` levels lead, as jq would write it: "stacks[3].live". */
static const char *place(const struct ls_builder *builder, unsigned depth)
{
    const char *text = "";
    for (const struct ls_build_level *at = builder->levels; at < builder->levels + depth; at++) {
        if (at->field->type != LS_FIELD_RECORD)
            text = ls_arena_format(builder->arena, "%s[%zu]", text, at->count - 1);
        else if (at->member)
            text =
                ls_arena_format(builder->arena, "%s%s%s", text, *text ? "." : "", at->member->key);
    }
    return text;
}

static void expect(struct ls_builder *builder, unsigned depth, const struct ls_field *field)
{
    builder->error = ls_arena_format(builder->arena, "%s: expected %s", place(builder, depth),
                                     ls_describe_type(field));
}

static void take_key(struct ls_builder *builder, struct ls_build_level *level,
                     const struct ls_token *token)
{
    level->member = NULL;
    const struct ls_field *members = level->field->members;
    for (unsigned at = 0; members[at].key; at++) {
        if (!ls_token_is(token, members[at].key))
            continue;
        level->member = &members[at];
        if (level->seen >> at & 1)
            builder->error =
                ls_arena_format(builder->arena, "%s: given twice", place(builder, builder->depth));
        level->seen |= (uint64_t)1 << at;
        return;
    }
}

static void take_value(struct ls_builder *builder, const struct ls_field *field, char *record,
                       const struct ls_token *token)
{
    bool is_object = field->type == LS_FIELD_RECORD;
    bool is_array = field->item || field->type == LS_FIELD_AMOUNT;
    if (!is_object && !is_array) {
        if (!ls_store_value(field, token, record + field->offset, builder->arena))
            expect(builder, builder->depth, field);
        return;
    }
    if (token->kind != (is_object ? LS_TOKEN_OBJECT : LS_TOKEN_ARRAY)) {
        expect(builder, builder->depth, field);
        return;
    }
    /* The level's room for items is used again. */
    struct ls_build_level *level = &builder->levels[builder->depth++];
    *level = (struct ls_build_level){.field = field, .record = record, .items = level->items};
    level->items.count = 0;
    if (is_object)
        ls_set_absent(field->members, record + field->offset);
}

static void take_item(struct ls_builder *builder, struct ls_build_level *level,
                      const struct ls_token *token)
{
    const struct ls_field *item = level->field->item;
    builder->loaded_bytes += item->size;
    if (builder->loaded_bytes > (uint64_t)LS_MAX_LOADED_MIB << 20) {
        builder->error = ls_arena_format(
            builder->arena, "too many items: the limit is %d MiB once loaded", LS_MAX_LOADED_MIB);
    } else if (builder->loaded_bytes >
               ((uint64_t)LS_FREELY_LOADED_MIB << 20) + builder->tokens * LS_MAX_LOADED_PER_TOKEN) {
        builder->error = "too many items with nothing in them";
    } else if (LS_RESERVE(builder->arena, &level->items, item->size)) {
        char *room = memset(level->items.items + level->items.count, 0, item->size);
        level->items.count += item->size;
        level->count++;
        take_value(builder, item, room, token);
    }
}

static void take_half(struct ls_builder *builder, struct ls_build_level *level,
                      const struct ls_token *token)
{
    struct ls_amount *amount = (void *)(level->record + level->field->offset);
    if (++level->count > 2)
        expect(builder, builder->depth - 1, level->field);
    else
        take_value(builder, &half_of_amount,
                   (char *)(level->count == 1 ? &amount->bytes : &amount->blocks), token);
}

static void close_level(struct ls_builder *builder, struct ls_build_level *level)
{
    const struct ls_field *field = level->field;
    builder->depth--;
    if (field->type == LS_FIELD_AMOUNT && level->count != 2) {
        expect(builder, builder->depth, field);
    } else if (field->type == LS_FIELD_VECTOR && level->count) {
        /* Long lists take the room itself; the many short arrays get exact copies. */
        LS_VECTOR(char) vector = {level->items.items, level->count, level->count};
        memcpy(level->record + field->offset, &vector, sizeof vector);
        memset(&level->items, 0, sizeof level->items);
    } else if (field->type == LS_FIELD_ARRAY && level->count) {
        void *items = ls_arena_copy(builder->arena, level->items.items, level->items.count);
        memcpy(level->record + field->offset, &items, sizeof items);
        *(uint32_t *)(level->record + field->count_offset) = (uint32_t)level->count;
    }
}

static void take_in_level(struct ls_builder *builder, const struct ls_token *token)
{
    struct ls_build_level *level = &builder->levels[builder->depth - 1];
    if (token->kind == LS_TOKEN_END) {
        if (token->depth < builder->depth)
            close_level(builder, level);
    } else if (token->kind == LS_TOKEN_KEY) {
        take_key(builder, level, token);
    } else if (level->field->item) {
        take_item(builder, level, token);
    } else if (level->field->type == LS_FIELD_AMOUNT) {
        take_half(builder, level, token);
    } else if (level->member) {
        take_value(builder, level->member, level->record + level->field->offset, token);
    }
}

void ls_builder_take(struct ls_builder *builder, const struct ls_token *token)
{
    /* Deeper tokens belong to a member that this version does not know. */
    if (builder->error || token->depth > builder->depth)
        return;
    builder->tokens++;
    if (builder->depth)
        take_in_level(builder, token);
    else
        take_value(builder, &whole_report, (char *)builder->report, token);
    if (builder->arena->failed)
        builder->error = "out of memory";
}
