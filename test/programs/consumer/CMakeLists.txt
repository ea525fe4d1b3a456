# A user's project. It fetches leakscan from LEAKSCAN_URL if that is set, or else finds it.
cmake_minimum_required(VERSION 3.21)
project(consumer C)

if(LEAKSCAN_URL)
    include(FetchContent)
    FetchContent_Declare(leakscan GIT_REPOSITORY ${LEAKSCAN_URL} GIT_TAG main)
    FetchContent_MakeAvailable(leakscan)
else()
    find_package(leakscan 0.1 REQUIRED)
endif()

set(MEMORYCHECK_TYPE LeakSanitizer)
include(CTest)

add_executable(linked copies.c)
target_link_libraries(linked PRIVATE leakscan::leakscan)
add_test(NAME linked_clean COMMAND linked)
add_test(NAME linked_leaky COMMAND linked lost)

if(NOT TARGET leakscan::command)
    return()
endif()
add_executable(unlinked copies.c)
leakscan_add_test(NAME gated_clean COMMAND unlinked)
leakscan_add_test(NAME gated_leaky COMMAND unlinked lost)
leakscan_add_test(NAME gated_suppressed SUPPRESSIONS known.supp COMMAND unlinked lost)
leakscan_add_test(NAME gated_arguments COMMAND sh -c "test $# = 2; exit $?" sh "" "a;b")
leakscan_add_test(NAME gated_saved SAVE saved.json OPTIONS exitcode=0 report_objects=1
                  COMMAND unlinked lost)
