target_sources(leakscan_cli PRIVATE
    difference.c holders.c identity.c rebuilds.c regions.c stacks.c sum.c)
