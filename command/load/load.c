#include "command/load/load.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "command/load/builder.h"
#include "command/load/validate.h"
#include "scanner/base/system.h"

static const char foreign[] =
    "not a leakscan snapshot: its \"format\" is not \"" LS_SNAPSHOT_FORMAT "\"";

/* The members that say what the file is, and are not part of the report. */
struct loader {
    struct ls_builder builder;
    enum { OTHER_KEY, FORMAT_KEY, VERSION_KEY, COMPLETE_KEY } key;
    bool has_format, has_version, has_stacks, incomplete;
    bool is_foreign; /* Outranks the builder's error, which is only a symptom then. */
};

static void take_version(struct loader *loader, const struct ls_token *token)
{
    int64_t version;
    loader->has_version = true;
    if (!ls_token_integer(token, &version) || version < 1)
        loader->builder.error = "version: expected a whole number from 1 on";
    else if (version > LS_SNAPSHOT_VERSION)
        loader->builder.error = ls_arena_format(
            loader->builder.arena,
            "the snapshot has version %lld, which is newer than this leakscan reads (%d); upgrade "
            "leakscan",
            (long long)version, LS_SNAPSHOT_VERSION);
}

static void take_header(struct loader *loader, const struct ls_token *token)
{
    if (token->kind == LS_TOKEN_KEY) {
        loader->has_stacks |= ls_token_is(token, "stacks");
        if (ls_token_is(token, "format"))
            loader->key = FORMAT_KEY;
        else if (ls_token_is(token, "version"))
            loader->key = VERSION_KEY;
        else if (ls_token_is(token, "complete"))
            loader->key = COMPLETE_KEY;
        return;
    }
    if (loader->key == FORMAT_KEY) {
        loader->has_format = true;
        loader->is_foreign = !ls_token_is(token, LS_SNAPSHOT_FORMAT);
    } else if (loader->key == VERSION_KEY) {
        take_version(loader, token);
    } else if (loader->key == COMPLETE_KEY && token->kind != LS_TOKEN_TRUE) {
        loader->incomplete = true;
        if (token->kind != LS_TOKEN_FALSE && !loader->builder.error)
            loader->builder.error = "complete: expected true or false";
    }
    loader->key = OTHER_KEY;
}

static bool take_token(void *context, const struct ls_token *token)
{
    struct loader *loader = context;
    if (token->depth == 1)
        take_header(loader, token);
    ls_builder_take(&loader->builder, token);
    /* With sorted keys, the format and version that would explain a fault come after it. */
    return !loader->is_foreign &&
           !(loader->builder.error && loader->has_format && loader->has_version);
}

static ls_error read_report(int fd, struct ls_report *report, struct ls_arena *arena)
{
    struct loader loader = {.builder = {.report = report, .arena = arena}};
    ls_error error = ls_json_read(fd, take_token, &loader, arena);
    if (error)
        return error;
    if (loader.is_foreign || !loader.has_format)
        return foreign;
    if (!loader.has_version)
        return "version: missing";
    if (loader.builder.error)
        return loader.builder.error;
    /* Taking this for an empty list would call the program clean. */
    if (!loader.has_stacks)
        return "stacks: missing";

    if (loader.incomplete && !report->problems.count)
        LS_PUSH(arena, &report->problems, "the snapshot is marked incomplete, without a reason");
    if (report->processes < 1)
        report->processes = 1;
    return ls_validate_report(report, arena);
}

static ls_error explain(const char *name, ls_error error, struct ls_arena *arena)
{
    if (!error && !arena->failed)
        return NULL;
    const char *message =
        ls_arena_format(arena, "%s: %s", name, arena->failed ? "out of memory" : error);
    return *message ? message : "out of memory while reading a snapshot";
}

ls_error ls_load_snapshot_from(int fd, const char *name, struct ls_report *report,
                               struct ls_arena *arena)
{
    *report = (struct ls_report){0};
    return explain(name, read_report(fd, report, arena), arena);
}

ls_error ls_load_snapshot(const char *path, struct ls_report *report, struct ls_arena *arena)
{
    *report = (struct ls_report){0};
    if (!strcmp(path, "-"))
        return ls_load_snapshot_from(STDIN_FILENO, "standard input", report, arena);
    int fd = ls_system_open(path, O_RDONLY, 0);
    if (fd < 0)
        return explain(path, strerror(-fd), arena);
    ls_error error = ls_load_snapshot_from(fd, path, report, arena);
    ls_system_close(fd);
    return error;
}

ls_error ls_load_baseline(const char *path, struct ls_report *report, struct ls_arena *arena)
{
    ls_error error = ls_load_snapshot(path, report, arena);
    if (!error && report->is_difference)
        return ls_arena_format(arena, "%s is a difference of two snapshots, not a check", path);
    return error;
}
