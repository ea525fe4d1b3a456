# Writes leakscan-libdir.pc while installing, when the prefix is known at last. A folder that the
# loader searches by itself gets no rpath.
get_filename_component(folder "${folder}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}/")
if(NOT folder MATCHES "^(/usr)?/lib(64|/${architecture})?$")
    set(rpath " -Wl,-rpath,\${libdir}")
endif()
configure_file(${CMAKE_CURRENT_LIST_DIR}/leakscan-libdir.pc.in ${output} @ONLY)
