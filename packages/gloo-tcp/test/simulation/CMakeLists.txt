# The engine with a simulated scheduler and network, which ../simulation.extended.test.ts runs.
cmake_minimum_required(VERSION 3.18)
project(rankwise_simulation CXX)

set(CMAKE_CXX_STANDARD 20)
add_compile_options(-O2 -g1)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
include_directories(../../native ../../native/include)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS ../../native/*.cc)
list(FILTER engine_sources EXCLUDE REGEX "/native/(node/[^/]+|system/(scheduler|socket)\\.cc)$")
add_library(engine OBJECT ${engine_sources})

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(simulation ${sources})
target_link_libraries(simulation PRIVATE engine)
# Scenarios also check what an engine remembers, which no caller can ask it.
target_compile_options(simulation PRIVATE -fno-access-control)
set_target_properties(engine simulation PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
