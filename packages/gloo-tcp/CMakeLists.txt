cmake_minimum_required(VERSION 3.18)
project(rankwise_gloo_tcp CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Off when a user builds the published package: a newer compiler's warning must not stop that.
option(RANKWISE_WERROR "Treat warnings as errors" ON)
add_compile_options(-Wall -Wextra -Wpedantic $<$<BOOL:${RANKWISE_WERROR}>:-Werror>)
find_package(Threads REQUIRED)

# The engine: plain C++ behind native/include/rankwise.h, with no Node-API in it.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS native/*.cc)
list(FILTER engine_sources EXCLUDE REGEX "/native/node/[^/]+$")
add_library(engine STATIC ${engine_sources})
target_include_directories(engine PUBLIC native native/include)
# Before glibc 2.34, dlopen and shm_open are in libraries of their own.
target_link_libraries(engine PUBLIC Threads::Threads ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Linux>:rt>)
# One unit builds in a fraction of the time, and lets a small call's whole path be inlined.
set_target_properties(engine PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Fused multiply-adds would make a result's bits depend on the CPU.
set_source_files_properties(
  native/kernels/kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-O3;-ffp-contract=off;-fno-trapping-math")
# Clang would warn of each loop that it cannot vectorize, such as those on 128-bit integers.
target_compile_options(engine PRIVATE $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed>)

# The addon, when Node-API's headers are given.
if(CMAKE_JS_INC)
  file(GLOB binding_sources CONFIGURE_DEPENDS native/node/*.cc)
  add_library(gloo_tcp MODULE ${binding_sources})
  set_target_properties(gloo_tcp PROPERTIES PREFIX "" SUFFIX ".node" UNITY_BUILD ON)
  target_include_directories(gloo_tcp SYSTEM PRIVATE ${CMAKE_JS_INC})
  target_compile_definitions(gloo_tcp PRIVATE NAPI_VERSION=8 NODE_ADDON_API_CPP_EXCEPTIONS_ALL
                                              NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
  target_link_libraries(gloo_tcp PRIVATE engine)
  if(APPLE)
    target_link_options(gloo_tcp PRIVATE -undefined dynamic_lookup
                        "LINKER:-exported_symbol,_napi_register_module_v1"
                        "LINKER:-exported_symbol,_node_api_module_get_api_version_v1")
  else()
    # nodelete: a signal handler and Node's own clean-up may outlive the worker that loaded it.
    target_link_options(gloo_tcp PRIVATE "LINKER:-z,nodelete"
                        "LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/native/node/exports.map")
  endif()
endif()
