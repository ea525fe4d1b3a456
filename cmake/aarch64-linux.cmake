# A toolchain file for AArch64 Linux, with Debian's cross compiler. Tests run under qemu-user.
# LEAKSCAN_ARM64_ROOT is a folder into which the arm64 packages of our libraries were unpacked.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
if(NOT CMAKE_C_COMPILER)
    set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
endif()
set(CMAKE_C_COMPILER_TARGET aarch64-linux-gnu)

set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH ${LEAKSCAN_ARM64_ROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LEAKSCAN_ARM64_ROOT)

set(arm64_libraries ${LEAKSCAN_ARM64_ROOT}/usr/lib/aarch64-linux-gnu)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${arm64_libraries} -Wl,-rpath-link,${arm64_libraries}")
set(CMAKE_CROSSCOMPILING_EMULATOR
    qemu-aarch64 -cpu max,pauth-impdef=on -L /usr/aarch64-linux-gnu
    -E LD_LIBRARY_PATH=${arm64_libraries})
