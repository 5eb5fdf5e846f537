# gloo-tcp's engine as a shared library, for ctypes.
cmake_minimum_required(VERSION 3.18)
project(rankwise_torch CXX)

set(RANKWISE_WERROR OFF CACHE BOOL "")
add_subdirectory(../gloo-tcp gloo-tcp)

add_library(rankwise MODULE $<TARGET_OBJECTS:engine>)
# The C++ runtime is linked in and hidden, so that it need not be the one that PyTorch has loaded.
target_link_options(rankwise PRIVATE -pthread -static-libstdc++ -static-libgcc LINKER:--gc-sections
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# conda-forge's compiler writes its own folder into a library's search path.
find_program(PATCHELF patchelf)
if(PATCHELF)
  add_custom_command(TARGET rankwise POST_BUILD COMMAND ${PATCHELF} --remove-rpath $<TARGET_FILE:rankwise>)
endif()
install(TARGETS rankwise DESTINATION rankwise_torch)
install(FILES ../../LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
