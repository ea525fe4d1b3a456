cmake_minimum_required(VERSION 3.21)
project(leakscan VERSION 0.1.0 DESCRIPTION "A conservative leak checker" LANGUAGES C)

include(cmake/settings.cmake)
include(cmake/sources.cmake)

add_subdirectory(scanner)
add_subdirectory(command)
add_subdirectory(runtime)

if(NOT PROJECT_IS_TOP_LEVEL)
    include(cmake/embed.cmake)
endif()
if(LEAKSCAN_INSTALL AND LEAKSCAN_OS STREQUAL linux)
    include(cmake/install.cmake)
endif()

if(LEAKSCAN_BUILD_TESTS)
    enable_testing()
    add_subdirectory(test/bench)
    add_subdirectory(test/programs/image)
    add_subdirectory(test/unit)
endif()

if(LEAKSCAN_FUZZ)
    add_subdirectory(test/fuzz)
endif()
