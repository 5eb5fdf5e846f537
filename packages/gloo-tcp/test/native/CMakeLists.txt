# The engine and two drivers for it, which ../sanitizers.extended.test.ts builds once per sanitizer.
cmake_minimum_required(VERSION 3.18)
project(rankwise_scenarios C CXX)

set(CMAKE_CXX_STANDARD 20)
add_subdirectory(../.. engine)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(scenarios ${sources})
set_target_properties(scenarios PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(scenarios PRIVATE engine)

# The C compiler links this one too, and it can include none of the engine's other headers.
file(GLOB c_sources CONFIGURE_DEPENDS c/*.c)
add_executable(c_scenarios ${c_sources})
set_target_properties(c_scenarios PROPERTIES LINKER_LANGUAGE C)
target_compile_options(c_scenarios PRIVATE -std=c99 -pedantic -Wall -Wextra -Werror)
target_compile_definitions(c_scenarios PRIVATE _POSIX_C_SOURCE=200112L)
target_include_directories(c_scenarios PRIVATE ../../native/include)
target_link_libraries(c_scenarios PRIVATE $<LINK_ONLY:engine>)
