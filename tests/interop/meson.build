# Tests of the optional headers, each against the real library.
interop_libraries = {
  'opencv': dependency('opencv5', required: get_option('interop'), include_type: 'system'),
  'dlpack': dependency('dlpack', modules: 'dlpack::dlpack', required: get_option('interop'), include_type: 'system'),
}
interop_sources = ['main.cpp', 'mdspan_test.cpp', 'misuses.cpp']
foreach name, library : interop_libraries
  if library.found()
    interop_sources += name + '_test.cpp'
  endif
endforeach

test(
  'interop',
  executable(
    'interop',
    interop_sources,
    dependencies: [tensorops_dep, doctest_dep, interop_libraries.values()],
    override_options: ['optimization=0'],
  ),
  suite: 'interop',
)
