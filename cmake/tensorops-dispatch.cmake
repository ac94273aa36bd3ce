# tensorops_add_variants(<target> <source>...) compiles the sources once for each instruction set,
# with the target's include directories, definitions and options, and adds them to the target.
function(tensorops_add_variants target)
  if(NOT ARGN)
    message(FATAL_ERROR "tensorops_add_variants(${target}) needs at least one source")
  endif()
  if(NOT CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    message(FATAL_ERROR "tensorops_add_variants needs ELF, not ${CMAKE_EXECUTABLE_FORMAT}")
  endif()
  set(variants baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64|AMD64")
    set(variants baseline avx2 avx512)
    set(flags -march=x86-64 -march=x86-64-v3 -march=x86-64-v4)
  endif()

  target_link_libraries(${target} PRIVATE tensorops::tensorops)
  foreach(variant flag IN ZIP_LISTS variants flags)
    set(objects ${target}_${variant})
    if(TARGET ${objects})
      target_sources(${objects} PRIVATE ${ARGN})
      continue()
    endif()
    add_library(${objects} OBJECT ${ARGN})
    set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_link_libraries(${objects} PRIVATE tensorops::tensorops)
    target_include_directories(${objects} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_compile_definitions(${objects} PRIVATE TENSOROPS_VARIANT=tensorops_${variant}
                                                  $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    target_compile_options(${objects} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_OPTIONS> ${flag}
                                              -fno-lto)
    # The baseline's code runs everywhere, so it can be shared.
    if(variant STREQUAL "baseline")
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
      continue()
    endif()
    set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/isolate-variant")
    set(isolated "${CMAKE_CURRENT_BINARY_DIR}/${objects}_$<CONFIG>.o")
    add_custom_command(
      OUTPUT "${isolated}"
      COMMAND "${CMAKE_COMMAND}" -E env "LD=${CMAKE_LINKER}" "OBJDUMP=${CMAKE_OBJDUMP}"
              "OBJCOPY=${CMAKE_OBJCOPY}" bash "${script}" ${variant} "${isolated}"
              "$<TARGET_OBJECTS:${objects}>"
      DEPENDS ${objects} "$<TARGET_OBJECTS:${objects}>" "${script}"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${isolated}")
  endforeach()
endfunction()
