# cmake -DNM=PROGRAM -DLIBRARY=FILE -P check_imports.cmake
cmake_minimum_required(VERSION 3.21)
execute_process(COMMAND ${NM} --dynamic --undefined-only ${LIBRARY} OUTPUT_VARIABLE listing
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE " +[A-Za-z] ([^@\n]+)[^\n]*\n" "\\1;" names "${listing}")
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/allowed_imports.txt patterns REGEX "^[^#]")
foreach(pattern IN LISTS patterns ITEMS "")
    list(FILTER names EXCLUDE REGEX "^${pattern}$")
endforeach()
if(names)
    list(JOIN names ", " names)
    message(FATAL_ERROR "The runtime must not import ${names}. "
                        "See ${CMAKE_CURRENT_LIST_DIR}/allowed_imports.txt")
endif()
