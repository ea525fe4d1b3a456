# Finds what leakscan needs from outside, or stops with the name of the package that has it.
function(leakscan_require variable what package)
    if(NOT ${variable})
        message(FATAL_ERROR "leakscan needs ${what}. On Debian and Ubuntu, install ${package}. "
                            "If it is in an unusual place, set ${variable}. " ${ARGN})
    endif()
endfunction()

# Further arguments are added to the message.
function(leakscan_find_header variable header package)
    find_path(${variable} ${header})
    leakscan_require(${variable} "the header ${header}" ${package} ${ARGN})
endfunction()
