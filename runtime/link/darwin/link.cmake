# How the runtime is built and linked on macOS.
# Weak references, such as those to operator new, are looked up in the program at launch.
# test/platforms/cross_macos.py sees to it that no other is left to that.
target_link_options(leakscan PRIVATE LINKER:-undefined,dynamic_lookup LINKER:-dead_strip)
set_target_properties(leakscan PROPERTIES INSTALL_NAME_DIR @rpath BUILD_WITH_INSTALL_NAME_DIR ON)
