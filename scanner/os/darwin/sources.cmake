target_sources(leakscan_os PRIVATE
    darwin/helper.c darwin/image_list.c darwin/listener.c darwin/mappings.c darwin/modules.c
    darwin/pages.c darwin/regions.c darwin/registers_${LEAKSCAN_CPU}.c darwin/service.c
    darwin/task.c darwin/thread_memory.c darwin/threads.c darwin/world.c)
