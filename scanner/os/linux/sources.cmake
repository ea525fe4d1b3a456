target_sources(leakscan_os PRIVATE
    linux/context_${LEAKSCAN_CPU}.c linux/emulator.c
    linux/glibc_malloc.c linux/glibc_threads.c linux/helper.c
    linux/mappings.c linux/modules.c linux/pages.c linux/proc.c linux/signal_stop.c
    linux/listener.c linux/service.c linux/symbols.c linux/task.c linux/threads.c
    linux/time_limits.c linux/world.c)
