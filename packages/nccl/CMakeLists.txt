# Builds the addon. It links to neither CUDA nor NCCL, and needs none of their headers.
cmake_minimum_required(VERSION 3.18)
project(rankwise_nccl CXX)

# Off when a user builds the published package: a newer compiler's warning must not stop that.
option(RANKWISE_WERROR "Treat warnings as errors" ON)

find_package(Threads REQUIRED)

set(KERNEL ${CMAKE_CURRENT_SOURCE_DIR}/native/copy.ptx)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${KERNEL})
file(READ ${KERNEL} PTX)
file(CONFIGURE OUTPUT copy_ptx.inc CONTENT "R\"ptx(@PTX@)ptx\"" @ONLY)

add_library(rankwise_nccl MODULE
  native/addon.cc native/allocator.cc native/api.cc native/copy.cc native/device.cc
  native/comm.cc native/group.cc native/group_bindings.cc native/group_collectives.cc
  native/job.cc native/job_launch.cc native/memory_bindings.cc native/nccl_comm.cc
  native/nvrtc_bindings.cc native/rendezvous.cc native/scheduler.cc native/stream_bindings.cc
  native/transfers.cc)
set_target_properties(rankwise_nccl PROPERTIES
  PREFIX "" SUFFIX ".node"
  CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_VISIBILITY_PRESET hidden
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# A thread that is ending can throw no JavaScript error, which must not end the process.
target_compile_definitions(rankwise_nccl PRIVATE
  NAPI_CPP_EXCEPTIONS NODE_ADDON_API_CPP_EXCEPTIONS_ALL NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_compile_options(rankwise_nccl PRIVATE -O2 -Wall -Wextra $<$<BOOL:${RANKWISE_WERROR}>:-Werror>)
target_include_directories(rankwise_nccl PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# For rankwise.h. The package manager puts a dependency inside this package, or beside it.
target_include_directories(rankwise_nccl PRIVATE
  node_modules/@rankwise/gloo-tcp/native/include ../gloo-tcp/native/include)
target_include_directories(rankwise_nccl SYSTEM PRIVATE ${CMAKE_JS_INC})
target_link_libraries(rankwise_nccl PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
if(APPLE)
  # There is no CUDA there, but the workspace still builds.
  target_link_options(rankwise_nccl PRIVATE -undefined dynamic_lookup
    LINKER:-exported_symbol,_napi_register_module_v1
    LINKER:-exported_symbol,_node_api_module_get_api_version_v1)
else()
  # Its threads may outlive the Node environment that loaded it, so it is never unloaded.
  target_link_options(rankwise_nccl PRIVATE
    LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
endif()
