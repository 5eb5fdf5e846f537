# The engine and a driver for it, which ../sanitizers.extended.test.ts builds once per sanitizer.
cmake_minimum_required(VERSION 3.18)
project(rankwise_scenarios CXX)

set(CMAKE_CXX_STANDARD 20)
add_subdirectory(../.. engine)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(scenarios ${sources})
set_target_properties(scenarios PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(scenarios PRIVATE engine)
