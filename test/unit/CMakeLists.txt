# Linking the runtime would bring its hooks, so its parts come from an archive of the same objects.
add_library(runtime_parts STATIC "$<FILTER:$<TARGET_OBJECTS:leakscan_runtime>,EXCLUDE,/(hooks/|life/|link/linux/imports)>")
set_target_properties(runtime_parts PROPERTIES LINKER_LANGUAGE C)
target_include_directories(runtime_parts INTERFACE ${PROJECT_SOURCE_DIR}/runtime/host/${LEAKSCAN_OS})
target_link_libraries(runtime_parts PUBLIC leakscan_scanner)
add_dependencies(runtime_parts leakscan_runtime)

set(library_of_scanner leakscan_scanner)
set(library_of_platforms leakscan_scanner)
set(library_of_runtime runtime_parts)
set(library_of_command leakscan_cli)

# A unit test is one program, FOLDER/NAME_test.c, that links the library of its folder.
add_custom_target(unit_tests)
leakscan_find_sources(sources *_test.c)
if(LEAKSCAN_SANITIZE OR LEAKSCAN_FUZZ)
    list(FILTER sources EXCLUDE REGEX glibc_walk) # It walks the heap that a sanitizer replaces.
endif()
foreach(source IN LISTS sources ITEMS platforms/darwin_test.c)
    string(REGEX MATCH "^([^/]+)/(.+)_test.c$" whole ${source})
    set(name ${CMAKE_MATCH_2})
    if(NOT TARGET ${name}_test)
        add_executable(${name}_test ${source})
        target_link_libraries(${name}_test PRIVATE ${library_of_${CMAKE_MATCH_1}})
        set_target_properties(${name}_test PROPERTIES
            RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
        add_dependencies(unit_tests ${name}_test)
        add_test(NAME ${name} COMMAND ${name}_test)
    endif()
endforeach()

# What the macOS layer decides is in files that compile anywhere.
target_sources(darwin_test PRIVATE
    ../../command/symbols/darwin/atos.c
    ../../scanner/libc/darwin/image_list.c ../../scanner/pages/darwin/regions.c)

# This one needs the whole runtime, whose malloc a sanitizer's would replace.
if(LEAKSCAN_OS STREQUAL linux AND NOT LEAKSCAN_SANITIZE AND NOT LEAKSCAN_FUZZ)
    add_executable(adoption_test runtime/adoption_linux.c)
    target_link_libraries(adoption_test PRIVATE leakscan_runtime)
    set_target_properties(adoption_test PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_dependencies(unit_tests adoption_test)
    add_test(NAME adoption COMMAND adoption_test)
endif()
