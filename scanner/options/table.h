/* Every option: its kind, name, default and meaning. The fields, the parser, help=1 and
 * docs/options.md all come from these rows. A choice's default is the first of its words. */
#ifndef LS_OPTIONS_TABLE_H
#define LS_OPTIONS_TABLE_H

/* clang-format off */
#define LS_OPTIONS(FLAG, COUNT, TEXT, PATH, CHOICE)                                                \
    FLAG(detect_leaks, true, "With 0, no check is ever made.")                                     \
    FLAG(leak_check_at_exit, false,                                                                \
         "Check at exit. LEAKSCAN_REPORT=1, `leakscan run`, save, baseline and log_path turn it "  \
         "on unless it is given as 0.")                                                            \
    FLAG(check_on_signal, false,                                                                   \
         "Check before SIGTERM, SIGINT or SIGHUP ends a program that has no handler for it.")      \
    COUNT(exitcode, 23, 0, 255,                                                                    \
          "The exit status after leaks. With 0 the program always keeps its own.")                 \
    FLAG(abort_on_error, false, "End with abort() instead of that status.")                        \
    PATH(save, "Write a snapshot here at exit. %p is the process id; without it, descendants add " \
               "theirs to the name.")                                                              \
    PATH(baseline, "A snapshot whose leaks are known, and pass.")                                  \
    TEXT(suppressions, "A file of suppressions in LeakSanitizer's or Valgrind's form.")            \
    TEXT(more_suppressions, "Further such files, one a line. A repeated `--suppressions` sets it.") \
    FLAG(print_suppressions, true, "List the suppressions that were used, and those that were not.") \
    COUNT(malloc_context_size, 30, 0, 1024,                                                        \
          "Frames kept for each allocation; 256 with profile=1.")                                  \
    CHOICE(unwinder, "fast|libunwind",                                                            \
           "What walks the stacks. libunwind is the slow reference; it waits for the loader's lock.") \
    COUNT(sample, 0, 0, 1 << 30,                                                                   \
          "Record a stack for about one allocation in this many bytes. 0 records every block.")    \
    FLAG(profile, false, "Also record who allocates and who frees, the peak and a timeline.")      \
    FLAG(exact_peak, true,                                                                         \
         "With 0, a profile's peak may be off by 64 KiB a thread, and threads share no lock.")     \
    CHOICE(timeline, "bytes|time", "Space the timeline's samples by bytes allocated or by time.")  \
    FLAG(listen, false, "Answer `leakscan check` and `leakscan watch`, on a thread of leakscan's.") \
    COUNT(snapshot_every, 0, 0, INT32_MAX, "Save a numbered snapshot every so many seconds.")      \
    TEXT(snapshot_signal, "Save a numbered snapshot on this signal, such as `USR2` or `12`.")      \
    PATH(snapshot_prefix, "Those snapshots are this path, or `leakscan`, plus .PID.NUMBER.json.")  \
    COUNT(snapshot_keep, 5, 0, INT32_MAX, "Keep only this many of the latest of them; 0 keeps all.") \
    TEXT(log_path, "Write reports to this path plus .PID; or `stderr` or `stdout`.")               \
    FLAG(log_exe_name, false, "Put the program's name before that .PID.")                          \
    TEXT(log_suffix, "Put this after that .PID.")                                                  \
    COUNT(max_leaks, 0, 0, INT32_MAX, "Show only this many of the largest records; 0 shows all.")  \
    FLAG(report_objects, false, "List the address and size of each leaked block.")                 \
    FLAG(symbolize, true, "Name the frames. With 0 they show module and offset.")                  \
    TEXT(strip_path_prefix, "Show paths from after this text on.")                                 \
    TEXT(stack_trace_format, "The form of a frame's line, with LeakSanitizer's % letters.")        \
    COUNT(dedup_token_length, 0, 0, INT32_MAX,                                                     \
          "After each record, print a DEDUP_TOKEN line that names this many functions.")           \
    CHOICE(color, "auto|always|never", "Colour reports. `auto` does on a terminal without NO_COLOR.") \
    FLAG(print_summary, true, "End a report with the SUMMARY line.")                               \
    FLAG(lsan_wording, false, "Print LeakSanitizer's banner and summary, and nothing when clean.") \
    COUNT(verbosity, 0, 0, INT32_MAX, "With 1 or more, say how each check was made.")              \
    FLAG(resources, false, "Lost streams, mappings and ended threads are leaks too.") \
    FLAG(use_globals, true, "Let the modules' data keep a block alive.")                           \
    FLAG(use_stacks, true, "Let the threads' stacks keep a block alive.")                          \
    FLAG(use_registers, true, "Let the threads' registers keep a block alive.")                    \
    FLAG(use_tls, true, "Let thread-local variables and pthread keys keep a block alive.")         \
    FLAG(use_root_regions, true, "Let registered regions keep a block alive.")                     \
    FLAG(use_mappings, true, "Let memory that the program mapped itself keep a block alive.")      \
    FLAG(use_ld_allocations, true, "Never report the dynamic loader's blocks.")                    \
    FLAG(use_tags, true, "Let a pointer have a tag or a counter in its top 16 bits.")              \
    FLAG(use_unaligned, false, "Look for pointers at every byte, as in packed structures. Slow.")  \
    FLAG(minimal_sections, false,                                                                  \
         "Scan only each module's plain data sections. This can give false leaks.")                \
    CHOICE(stop, "auto|ptrace|signals",                                                            \
           "How threads are stopped. `auto` traces those that it can and signals the rest.")       \
    FLAG(subprocesses, true,                                                                       \
         "Let a check start processes. With 0 it stops threads by signal, marks in place and "     \
         "gives no lines.")                                                                        \
    FLAG(keep_proc, true,                                                                          \
         "Keep a descriptor for /proc in a process that may enter a chroot, so that it"            \
         " can be checked.")                                                                       \
    FLAG(mark_in_copy, true,                                                                       \
         "Pause other threads only to take a copy of the process, and mark in that.")              \
    COUNT(mark_threads, 0, 0, 16, "Threads that mark a large heap; 0 means one a core, up to 8.")  \
    PATH(command, "The `leakscan` command, which names frames, if it is not beside the runtime.")  \
    COUNT(command_timeout_ms, 20000, 1, INT32_MAX, "Give up on the command after this long a silence.") \
    COUNT(fail_memory_request, 0, 0, INT32_MAX,                                                    \
          "For tests: make leakscan's own request for memory with this number fail.")              \
    FLAG(help, false, "Print the options at the start.")
/* clang-format on */

#endif
