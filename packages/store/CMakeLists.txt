# The addon that gives FileStore flock(2), which Node lacks.
cmake_minimum_required(VERSION 3.15)
project(rankwise_flock LANGUAGES CXX)

# Off when a user builds the published package: a newer compiler's warning must not stop that.
option(RANKWISE_WERROR "Treat warnings as errors" ON)

add_library(flock MODULE native/flock.cpp)
set_target_properties(flock PROPERTIES PREFIX "" SUFFIX ".node" CXX_VISIBILITY_PRESET hidden)
target_compile_features(flock PRIVATE cxx_std_20)
target_compile_options(flock PRIVATE -Wall -Wextra -Wpedantic $<$<BOOL:${RANKWISE_WERROR}>:-Werror>)
target_include_directories(flock SYSTEM PRIVATE ${CMAKE_JS_INC})
if(APPLE)
  target_link_options(flock PRIVATE -undefined dynamic_lookup)
endif()
