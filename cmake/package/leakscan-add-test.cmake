# leakscan_add_test(NAME name [SUPPRESSIONS file...] [BASELINE file] [SAVE file]
#                   [OPTIONS key=value...] [WORKING_DIRECTORY folder] COMMAND program argument...)
#
# Like add_test, but the test also fails if the program or one of its descendants leaks. The
# program may be an executable target and need not be linked with leakscan. Files are relative to
# the current source folder, but that of SAVE to the current binary folder.
function(leakscan_add_test)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;BASELINE;SAVE;WORKING_DIRECTORY"
                          "SUPPRESSIONS;OPTIONS;COMMAND")
    if(NOT DEFINED arg_NAME OR NOT DEFINED arg_COMMAND OR DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "leakscan_add_test needs NAME and COMMAND, but was given: ${ARGV}")
    endif()

    set(flags)
    foreach(keyword SUPPRESSIONS BASELINE)
        string(TOLOWER ${keyword} flag)
        foreach(file IN LISTS arg_${keyword})
            get_filename_component(file "${file}" ABSOLUTE)
            list(APPEND flags --${flag} "${file}")
        endforeach()
    endforeach()
    if(DEFINED arg_SAVE)
        get_filename_component(file "${arg_SAVE}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
        list(APPEND flags --save "${file}")
    endif()
    foreach(option IN LISTS arg_OPTIONS)
        list(APPEND flags --options "${option}")
    endforeach()
    if(NOT DEFINED arg_WORKING_DIRECTORY)
        set(arg_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    endif()

    # Written out in brackets, since a list would split arguments at ";" and drop empty ones.
    set(words)
    foreach(word IN LISTS arg_COMMAND)
        if(NOT words AND TARGET "${word}")
            set(word "$<TARGET_FILE:${word}>")
        endif()
        string(APPEND words " [=====[${word}]=====]")
    endforeach()
    cmake_language(EVAL CODE "
        add_test(NAME \"\${arg_NAME}\" WORKING_DIRECTORY \"\${arg_WORKING_DIRECTORY}\"
                 COMMAND $<TARGET_FILE:leakscan::command> run \${flags} -- ${words})")
endfunction()
