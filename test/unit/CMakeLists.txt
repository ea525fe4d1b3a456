add_custom_target(unit_tests)

# A unit test is one program, NAME_test.c, that links the libraries named after NAME.
function(leakscan_unit_test name)
    add_executable(${name}_test ${name}_test.c)
    target_link_libraries(${name}_test PRIVATE ${ARGN})
    set_target_properties(${name}_test PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(unit_tests ${name}_test)
    add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

leakscan_unit_test(base leakscan_base)
leakscan_unit_test(frame_cache leakscan_base)
target_sources(frame_cache_test PRIVATE ../../runtime/stacks/frame_cache.c)
leakscan_unit_test(known_leaks leakscan_report)
leakscan_unit_test(naming leakscan_report)
leakscan_unit_test(packing leakscan_report)
leakscan_unit_test(suppressions leakscan_report)
leakscan_unit_test(text_report leakscan_report)
if(LEAKSCAN_OS STREQUAL linux)
    leakscan_unit_test(glibc_malloc leakscan_os leakscan_scanner)
    leakscan_unit_test(image_linux leakscan_image leakscan_base)
endif()

# The runtime's parts are compiled in, since linking it would bring the hooks.
set(runtime ${PROJECT_SOURCE_DIR}/runtime)
add_library(runtime_parts STATIC
    ${runtime}/options.c ${runtime}/page_set.c ${runtime}/stacks/memo.c ${runtime}/stacks/store.c)
target_link_libraries(runtime_parts PUBLIC leakscan_base)
foreach(name options page_set stack_memo stack_store)
    leakscan_unit_test(${name} runtime_parts)
endforeach()
foreach(name cfi expression filter leaks marker table)
    leakscan_unit_test(${name} leakscan_scanner)
endforeach()

# What the macOS layer decides is in files that compile anywhere.
leakscan_unit_test(darwin leakscan_report leakscan_scanner)
target_sources(darwin_test PRIVATE
    ../../report/cli/darwin/obstacle.c ../../report/symbols/darwin/atos.c
    ../../scanner/os/darwin/image_list.c ../../scanner/os/darwin/regions.c)
