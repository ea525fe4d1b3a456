# Joins TEMPLATE, STYLES and SCRIPTS into one page, and writes it to OUTPUT as the two C strings of
# page.h. The scripts become one module, so their imports go, and their top-level names must differ.
cmake_minimum_required(VERSION 3.21)

function(join_files result)
    set(joined "")
    foreach(file IN LISTS ARGN)
        file(READ "${file}" text)
        string(APPEND joined "\n${text}")
    endforeach()
    set(${result} "${joined}" PARENT_SCOPE)
endfunction()

function(append_string name text)
    string(HEX "${text}" bytes)
    string(REGEX REPLACE "(................................)" "\\1\"\n\"" bytes "${bytes}")
    string(REGEX REPLACE "([0-9a-f][0-9a-f])" "\\\\x\\1" bytes "${bytes}")
    file(APPEND "${OUTPUT}" "const char ${name}[] =\n\"${bytes}\";\n")
endfunction()

join_files(style ${STYLES})
join_files(script ${SCRIPTS})
string(REGEX REPLACE "\nimport [^;]*;" "" script "${script}")
string(REPLACE "\nexport " "\n" script "${script}")

file(READ "${TEMPLATE}" page)
string(REPLACE "@STYLE@" "${style}" page "${page}")
string(REPLACE "@SCRIPT@" "${script}" page "${page}")
string(REGEX MATCH "^(.*)@DATA@(.*)$" whole "${page}")
set(head "${CMAKE_MATCH_1}")
set(tail "${CMAKE_MATCH_2}")

file(WRITE "${OUTPUT}" "#include \"command/formats/html/page.h\"\n")
append_string(ls_page_before_data "${head}")
append_string(ls_page_after_data "${tail}")
