# The engine with a simulated scheduler and network: a program of directed scenarios, and an addon
# for the random schedules. build.js builds them.
cmake_minimum_required(VERSION 3.18)
project(rankwise_simulation CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# A fortified _longjmp refuses to change stacks.
add_compile_options(-U_FORTIFY_SOURCE)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
get_filename_component(native ../../native ABSOLUTE)

# Nothing can arrive while a simulated thread spins, so the engine is built to yield at once.
file(READ ${native}/engine/tuning.h tuning)
string(REGEX REPLACE "kSpin = [0-9]+us" "kSpin = 0us" tuning "${tuning}")
file(GENERATE OUTPUT tuned/engine/tuning.h CONTENT "${tuning}")
include_directories(${CMAKE_BINARY_DIR}/tuned ${native} ${native}/include)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS ${native}/*.cc)
list(FILTER engine_sources EXCLUDE REGEX "/native/(node/[^/]+|system/(scheduler|socket|warnings)\\.cc)$")
add_library(engine OBJECT ${engine_sources})
link_libraries(${CMAKE_DL_LIBS})
# The file that a bug is planted in gets an object of its own, which the mutant's stands in for.
set_source_files_properties(${MUTATED} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(system OBJECT scheduler.cc simulated_network.cc simulator.cc socket.cc warnings.cc)
# Only what a run spends its time in is worth optimizing.
target_compile_options(engine PRIVATE -O2)
target_compile_options(system PRIVATE -O2)
set_source_files_properties(${native}/kernels/kernels.cc PROPERTIES
                            SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/(scheduler|simulated_network|simulator|socket|warnings)\\.cc$")
add_executable(simulation ${sources})
target_link_libraries(simulation PRIVATE engine system)
# Scenarios also check what an engine remembers, which no caller can ask it.
target_compile_options(simulation PRIVATE -fno-access-control)

if(NODE_API_HEADERS)
  add_library(binding OBJECT schedules/addon.cc ${native}/node/engine_binding.cc)
  target_include_directories(binding SYSTEM PRIVATE ${NODE_API_HEADERS})
  target_compile_definitions(binding PRIVATE NAPI_VERSION=8 NODE_ADDON_API_CPP_EXCEPTIONS_ALL)
  target_compile_options(binding PRIVATE -O1)
  set_source_files_properties(
    ${native}/node/engine_binding.cc PROPERTIES COMPILE_DEFINITIONS
    "rankwise_start=simulated_start;rankwise_destroy=simulated_destroy;rankwise_release=simulated_release")

  add_library(addon MODULE)
  target_link_libraries(addon PRIVATE binding engine system)

  get_filename_component(mutated_name ${MUTATED} NAME)
  add_library(mutant MODULE ${MUTANT} "$<FILTER:$<TARGET_OBJECTS:engine>,EXCLUDE,/${mutated_name}>")
  target_link_libraries(mutant PRIVATE binding system)
  add_dependencies(mutant engine)
  set_target_properties(addon mutant PROPERTIES PREFIX "" SUFFIX ".node")
endif()
