#include "command/launch/verdicts.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "command/base/console.h"
#include "scanner/names/function_names.h"

enum { DECIMAL = 10, STATUS_MASK = 0xff };

struct line {
    pid_t pid;
    const char *word, *program;
    int status;
};

/* What is known of the process that last had some id. */
struct ls_tallied_process {
    pid_t pid;
    bool is_excused;     /* It has said that it needs no check. */
    const char *watched; /* The program in it that has the runtime, and owes a verdict. */
    const char *awaited; /* The program that it has turned into, if that has not been heard. */
};

static bool parse_line(char *text, struct line *line)
{
    text[strcspn(text, "\n")] = '\0';
    line->pid = (pid_t)strtol(text, &text, DECIMAL);
    char *space = *text == ' ' ? strchr(++text, ' ') : NULL;
    if (!space || line->pid <= 0)
        return false;
    *space = '\0';
    line->word = text;
    line->status = (int)(strtol(space + 1, &text, DECIMAL) & STATUS_MASK);
    line->program = text + (*text == ' ');
    return true;
}

static const char *lasting_copy(struct ls_tally *tally, const char *program)
{
    uint64_t key = ls_hash_bytes(program, strlen(program), 0);
    uint32_t known = ls_map_get(&tally->program_by_key, key);
    if (known < tally->programs.count)
        return tally->programs.items[known];
    const char *copy = ls_arena_text(tally->arena, program, strlen(program));
    if (LS_PUSH(tally->arena, &tally->programs, copy))
        ls_map_put(&tally->program_by_key, tally->arena, key, (uint32_t)tally->programs.count - 1);
    return copy;
}

static void add_fate(struct ls_tally *tally, pid_t pid, const char *program, enum ls_fate fate)
{
    struct ls_fated *fated = &tally->verdicts.fates[fate];
    const char *name = ls_file_name(program);
    bool by_program = fate >= LS_FATE_OFF;
    if (pid == tally->first && !by_program)
        return;
    fated->count++;
    for (size_t at = 0; by_program && at < fated->named; at++)
        if (!strcmp(fated->first[at].name, name))
            return;
    fated->has_more = fated->named == LS_NAMED_PER_FATE;
    if (fated->has_more)
        return;
    fated->first[fated->named].pid = by_program ? 0 : pid;
    fated->first[fated->named++].name = name;
}

static void count_verdict(struct ls_tally *tally, struct line line,
                          struct ls_tallied_process *process)
{
    struct ls_verdicts *verdicts = &tally->verdicts;
    bool incomplete = !strcmp(line.word, LS_VERDICT_INCOMPLETE);
    bool off = !strcmp(line.word, LS_VERDICT_OFF);
    bool excused = off || !strcmp(line.word, LS_VERDICT_LEFT_OUT);
    if (excused && !(off && process->is_excused))
        add_fate(tally, line.pid, line.program, off ? LS_FATE_OFF : LS_FATE_LEFT_OUT);
    else if (incomplete || !strcmp(line.word, LS_VERDICT_LEAKS))
        add_fate(tally, line.pid, line.program, incomplete ? LS_FATE_INCOMPLETE : LS_FATE_LEAKED);
    verdicts->checked += !excused;
    *process = (struct ls_tallied_process){.pid = line.pid, .is_excused = excused};
    if (line.pid == tally->first) {
        verdicts->first_answered = true;
        verdicts->first_status = line.status;
    }
    if (line.status && (incomplete || !verdicts->status))
        verdicts->status = line.status;
}

void ls_tally_line(struct ls_tally *tally, const char *text)
{
    char copy[LS_LONGEST_RUN_LINE];
    struct line line;
    ls_format(copy, sizeof copy, "%s", text);
    if (!parse_line(copy, &line))
        return;
    line.program = lasting_copy(tally, line.program);
    uint32_t known = ls_map_get(&tally->process_by_id, (uint64_t)line.pid);
    bool is_known = known < tally->processes.count;
    struct ls_tallied_process process =
        is_known ? tally->processes.items[known] : (struct ls_tallied_process){.pid = line.pid};

    bool starts = !strcmp(line.word, LS_EVENT_STARTED),
         executes = !strcmp(line.word, LS_EVENT_EXEC);
    /* The program that comes next has no share in the excuse. */
    if ((starts || executes) && process.is_excused && line.pid == tally->first)
        tally->verdicts.first_answered = false;
    if (starts)
        process = (struct ls_tallied_process){.pid = line.pid, .watched = line.program};
    else if (executes)
        process.awaited = line.program;
    else if (!strcmp(line.word, LS_EVENT_EXEC_FAILED))
        process.awaited = NULL;
    else if (!strcmp(line.word, LS_EVENT_SPAWNED))
        process.awaited = is_known ? process.awaited : line.program;
    else
        count_verdict(tally, line, &process);

    if (is_known)
        tally->processes.items[known] = process;
    else if (LS_PUSH(tally->arena, &tally->processes, process))
        ls_map_put(&tally->process_by_id, tally->arena, (uint64_t)line.pid,
                   (uint32_t)tally->processes.count - 1);
}

void ls_tally_finish(struct ls_tally *tally, uint32_t lost)
{
    LS_FOR_EACH (process, &tally->processes) {
        const char *program = process->awaited ? process->awaited : process->watched;
        if (!program)
            continue;
        enum ls_fate fate = process->awaited ? LS_FATE_NO_RUNTIME : LS_FATE_NO_EXIT;
        if (kill(process->pid, 0) == 0 || errno == EPERM)
            fate = LS_FATE_RUNNING;
        if (tally->standing_of && tally->standing_of(tally->context, program) != LS_COUNTS_WHOLLY) {
            fate = LS_FATE_LEFT_OUT;
            tally->verdicts.first_answered |= process->pid == tally->first;
        }
        add_fate(tally, process->pid, program, fate);
    }
    tally->verdicts.lost = lost;
}

void ls_say_fate(const struct ls_verdicts *verdicts, enum ls_fate fate, const char *what)
{
    const struct ls_fated *fated = &verdicts->fates[fate];
    char names[LS_NAMED_PER_FATE * 2 * LS_LONGEST_RUN_LINE];
    size_t length = 0;
    for (size_t at = 0; at < fated->named; at++) {
        length += ls_format(names + length, sizeof names - length, "%s%s", at ? ", " : "",
                            fated->first[at].name);
        if (fated->first[at].pid)
            length += ls_format(names + length, sizeof names - length, " (%d)",
                                (int)fated->first[at].pid);
    }
    if (fated->count)
        ls_say("%zu %s: %s%s", fated->count, what, names, fated->has_more ? ", ..." : "");
}

void ls_say_unchecked(const struct ls_verdicts *verdicts)
{
    ls_say_fate(verdicts, LS_FATE_RUNNING,
                "descendant process(es) outlived the program, and do not count");
    ls_say_fate(verdicts, LS_FATE_NO_RUNTIME,
                "descendant process(es) went unchecked, being static, set-uid, sanitized or "
                "without LD_PRELOAD");
    ls_say_fate(verdicts, LS_FATE_NO_EXIT,
                "descendant process(es) went unchecked, built for another C library or ended by a "
                "signal or a raw exit");
}
