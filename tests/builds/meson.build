# Programs that need compiler flags of their own. `scripts/test-variants small` runs them.
if cpp.get_argument_syntax() != 'gcc' or host_machine.cpu_family() != 'x86_64'
  subdir_done()
endif

non_default = {'dependencies': test_base_dep, 'build_by_default': false}

executable(
  'no_exceptions',
  'no_exceptions.cpp',
  cpp_args: '-fno-rtti',
  override_options: ['cpp_eh=none', 'optimization=0'],
  kwargs: non_default,
)
executable(
  'fast_math',
  'fast_math.cpp',
  cpp_args: ['-ffast-math', '-march=native'],
  link_args: '-ffast-math',
  link_with: doctest_main,
  kwargs: non_default,
)

# The linker keeps the first copy of a shared function, so the widest file comes first. Which
# functions are emitted depends on the optimization level. The narrow files inline nothing, so they
# call every shared function.
unit = {'sources': 'mixed_flags_unit.cpp'} + non_default
narrow_units = []
foreach name, architecture : {'sse2': 'x86-64', 'avx2': 'x86-64-v3'}
  narrow_units += static_library(
    f'mixed_flags_@name@',
    cpp_args: [f'-march=@architecture@', f'-DUNIT_ENTRY=run_on_@name@'],
    override_options: ['optimization=0'],
    kwargs: unit,
  )
endforeach
foreach level : ['0', 's', '2']
  wide_unit = static_library(
    f'mixed_flags_avx512_O@level@',
    cpp_args: ['-march=icelake-server', '-DUNIT_ENTRY=run_on_avx512'],
    override_options: [f'optimization=@level@'],
    kwargs: unit,
  )
  executable(f'mixed_flags_O@level@', 'mixed_flags.cpp', link_whole: [wide_unit, narrow_units], kwargs: non_default)
endforeach

static_library('misuses', 'misuses.cpp', override_options: ['optimization=0'], kwargs: non_default)
