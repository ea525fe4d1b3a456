# A fuzz target is one program, NAME_fuzz.c, that links the libraries named after NAME.
function(leakscan_fuzz_target name)
    add_executable(${name}_fuzz ${name}_fuzz.c)
    target_link_libraries(${name}_fuzz PRIVATE ${ARGN} -fsanitize=fuzzer)
endfunction()

leakscan_fuzz_target(elf leakscan_scanner)
leakscan_fuzz_target(live leakscan_scanner)
leakscan_fuzz_target(macho leakscan_scanner)
leakscan_fuzz_target(snapshot leakscan_cli)
leakscan_fuzz_target(suppressions leakscan_scanner)
leakscan_fuzz_target(cfi leakscan_scanner)
leakscan_fuzz_target(expression leakscan_scanner)
leakscan_fuzz_target(options leakscan_scanner)
