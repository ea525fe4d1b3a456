target_sources(leakscan_cli PRIVATE atos.c debug_info.c demangle.c)
