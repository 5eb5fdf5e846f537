# gloo-tcp's engine as a shared library, for ctypes.
cmake_minimum_required(VERSION 3.18)
project(rankwise_torch CXX)

# `npm run wheel` gives the archive that the prebuilt addon is made from.
if(NOT RANKWISE_ENGINE)
  set(RANKWISE_WERROR OFF CACHE BOOL "")
  add_subdirectory(../gloo-tcp gloo-tcp)
  set(RANKWISE_ENGINE engine)
endif()

add_library(rankwise MODULE exports.map)
set_target_properties(rankwise PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(rankwise PRIVATE -Wl,--whole-archive ${RANKWISE_ENGINE} -Wl,--no-whole-archive
                                       ${CMAKE_DL_LIBS} rt)
# The C++ runtime is linked in and hidden, so that it need not be the one that PyTorch has loaded.
target_link_options(rankwise PRIVATE -pthread -static-libstdc++ -static-libgcc LINKER:--gc-sections,-z,defs
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
# conda-forge's compiler writes its own folder into a library's search path.
find_program(PATCHELF patchelf)
if(PATCHELF)
  add_custom_command(TARGET rankwise POST_BUILD COMMAND ${PATCHELF} --remove-rpath $<TARGET_FILE:rankwise>)
endif()
install(TARGETS rankwise DESTINATION rankwise_torch)
install(FILES ../../LICENSE DESTINATION ${SKBUILD_METADATA_DIR}/licenses)
