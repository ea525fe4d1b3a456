add_executable(section_saving section_saving.c)
target_link_libraries(section_saving PRIVATE leakscan_scanner)
set_target_properties(section_saving PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
