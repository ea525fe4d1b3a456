# Gives a project that takes leakscan through FetchContent or add_subdirectory the same names as
# find_package(leakscan) does.
add_library(leakscan_interface INTERFACE)
target_include_directories(leakscan_interface INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(leakscan_interface INTERFACE
    ${PROJECT_BINARY_DIR}/lib/leakscan_anchor.o leakscan_link)
add_dependencies(leakscan_interface leakscan)
add_library(leakscan::leakscan ALIAS leakscan_interface)

if(LEAKSCAN_BUILD_COMMAND)
    add_executable(leakscan::command ALIAS leakscan_command)
    include(${CMAKE_CURRENT_LIST_DIR}/package/leakscan-add-test.cmake)
endif()
