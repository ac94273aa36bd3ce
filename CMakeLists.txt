# For FetchContent and add_subdirectory. Tests, examples and installation belong to Meson.
cmake_minimum_required(VERSION 4.4)

file(STRINGS meson.build version_line REGEX "^  version: ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(tensorops VERSION ${version} LANGUAGES CXX)

# The headers check the versions: xsimd's package would reject version 14 for a request of 13.2.
foreach(dependency xsimd xtensor)
  if(NOT TARGET ${dependency})
    find_package(${dependency} REQUIRED GLOBAL)
  endif()
endforeach()

option(TENSOROPS_SEPARATE_COMPILATION
       "Compile the runtime once for each target instead of in every file" OFF)

include(cmake/tensorops-target.cmake)
tensorops_add_target("${PROJECT_SOURCE_DIR}/include" GLOBAL)
