# Writes leakscan(1), and a page for each subcommand, from what --help prints.
# usage: cmake -DPROGRAM=... -DNOTES=... -DVERSION=... -DFOLDER=... -P manual.cmake
cmake_minimum_required(VERSION 3.21)

function(read_help result)
    execute_process(COMMAND ${PROGRAM} ${ARGN} --help
                    OUTPUT_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
    set(${result} "${help}" PARENT_SCOPE)
endfunction()

# Help is a usage line, a summary line, then paragraphs and headed lists of two columns.
function(write_page name help ending)
    string(REPLACE "\\" "\\e" help "${help}")
    string(REPLACE "-" "\\-" help "${help}")
    string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" help "${help}")
    if(NOT help MATCHES "^Usage: ([^\n]*)\n([^\n]*)(\n.*)")
        message(FATAL_ERROR "The help of ${name} does not begin with a usage line and a summary")
    endif()
    set(usage "${CMAKE_MATCH_1}")
    set(summary "${CMAKE_MATCH_2}")
    set(body "${CMAKE_MATCH_3}")
    string(REGEX REPLACE "\n\n([^\n]+):\n" "\n.SS \\1\n" body "${body}")
    string(REGEX REPLACE "\n   +" "\n" body "${body}")
    string(REGEX REPLACE "\n  (([^ \n]+ )*[^ \n]+)  +" "\n.TP\n\\\\fB\\1\\\\fR\n" body "${body}")
    # A term that fills its column is followed by a single space.
    string(REGEX REPLACE "\n  ([^\n]+)" "\n.TP\n\\1" body "${body}")
    string(REPLACE "\n\n" "\n.PP\n" body "${body}")
    string(TOUPPER ${name} title)
    file(WRITE ${FOLDER}/${name}.1
         ".TH ${title} 1 \"\" \"leakscan ${VERSION}\"\n.nh\n.ad l\n"
         ".SH NAME\n${name} \\- ${summary}\n.SH SYNOPSIS\n${usage}\n"
         ".SH DESCRIPTION\n${summary}${body}${ending}")
endfunction()

file(REMOVE_RECURSE ${FOLDER})
read_help(overview)
string(REGEX MATCHALL "\n  [a-z][a-z-]*" subcommands "${overview}")
set(references)
foreach(subcommand IN LISTS subcommands)
    string(STRIP ${subcommand} subcommand)
    read_help(help ${subcommand})
    write_page(leakscan-${subcommand} "${help}" ".SH SEE ALSO\n.BR leakscan (1)\n")
    string(APPEND references ".BR leakscan\\-${subcommand} (1),\n.br\n")
endforeach()
file(READ ${NOTES} notes)
write_page(leakscan "${overview}" "${notes}.SH SEE ALSO\n${references}.BR leakscan (3)\n")
