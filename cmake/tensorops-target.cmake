include("${CMAKE_CURRENT_LIST_DIR}/tensorops-dispatch.cmake")

# Defines tensorops::tensorops, for the source tree and for the installed package alike.
function(tensorops_add_target include_dir)
  if((CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
     OR (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
    message(FATAL_ERROR "tensorops needs GCC 16 or clang 22, but the compiler is "
                        "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
  endif()
  add_library(tensorops::tensorops INTERFACE IMPORTED ${ARGN})
  target_include_directories(tensorops::tensorops INTERFACE "${include_dir}")
  target_compile_features(tensorops::tensorops INTERFACE cxx_std_23)
  # xsimd comes first, because xtensor's include directory may contain another copy of it.
  target_link_libraries(tensorops::tensorops INTERFACE xsimd xtensor)
  if(TENSOROPS_SEPARATE_COMPILATION)
    # As a source of the consumer's target, the runtime is compiled with that target's -m flags.
    target_sources(tensorops::tensorops INTERFACE "${include_dir}/tensorops/implementation.cpp")
    target_compile_definitions(tensorops::tensorops INTERFACE TENSOROPS_SEPARATE_COMPILATION)
  endif()
endfunction()
