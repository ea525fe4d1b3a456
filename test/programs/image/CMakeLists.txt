# test_sections.py runs this on the files that it builds.
add_executable(image_marking marking.c)
target_link_libraries(image_marking PRIVATE leakscan_scanner)
set_target_properties(image_marking PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
