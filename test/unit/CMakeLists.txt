# A unit test is one program, NAME_test.c, that links the libraries named after NAME.
function(leakscan_unit_test name)
    add_executable(${name}_test ${name}_test.c)
    target_link_libraries(${name}_test PRIVATE ${ARGN})
    set_target_properties(${name}_test PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

leakscan_unit_test(base leakscan_base)
leakscan_unit_test(known_leaks leakscan_report)
leakscan_unit_test(naming leakscan_report)
leakscan_unit_test(packing leakscan_report)
leakscan_unit_test(suppressions leakscan_report)
leakscan_unit_test(text_report leakscan_report)
if(LEAKSCAN_OS STREQUAL linux)
    leakscan_unit_test(image_linux leakscan_image leakscan_base)
endif()
