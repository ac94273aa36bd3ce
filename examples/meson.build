# Every example is also a test. To declare one, here or in a subdirectory, add an entry:
#
#   examples += {
#     'name': {
#       'sources': files('name.cpp'),
#       'dependencies': [image_file_dep],  # optional; the example is omitted if one is not found
#       'test': files('test_name.py'),     # optional; by default the program runs without arguments
#     },
#   }
#
# The program can include "support/...". The test can import tests/harness.py, which runs $EXAMPLE.

image_file_dep = dependency('vips-cpp', required: get_option('images'), include_type: 'system')
if image_file_dep.found()
  image_file_dep = declare_dependency(
    link_with: static_library('image_file', 'support/image_file.cpp', dependencies: image_file_dep),
  )
endif
onnxruntime_dep = dependency('libonnxruntime', required: get_option('interop'), include_type: 'system')

examples = {
  'camera_loop': {'sources': files('camera_loop.cpp')},
  'own_operator': {'sources': files('own_operator.cpp')},
  'own_tensor': {'sources': files('own_tensor.cpp')},
}
foreach name, dependencies : {
  'decoder_step': [],
  'demo': [image_file_dep],
  'detector_input': [image_file_dep],
  'onnxruntime_input': [image_file_dep, onnxruntime_dep],
  'thread_pool': [dependency('threads')],
}
  examples += {
    name: {'sources': files(f'@name@.cpp'), 'dependencies': dependencies, 'test': files(f'tests/test_@name@.py')},
  }
endforeach

foreach directory : ['camera', 'models', 'runtime_dispatch', 'runtimes']
  subdir(directory)
endforeach

python = find_program('python3')
foreach name, example : examples
  dependencies = [tensorops_dep] + example.get('dependencies', [])
  has_dependencies = true
  foreach library : dependencies
    has_dependencies = has_dependencies and library.found()
  endforeach
  if not has_dependencies
    continue
  endif

  # Meson otherwise enables libstdc++'s assertions. They would slow the demo, and xtensor's .npy
  # parser triggers one on an empty field, such as a scalar's shape, before it can report the file.
  # The other examples process a few elements, and build sooner without optimization.
  program = executable(
    name,
    example['sources'],
    dependencies: dependencies,
    override_options: 'test' in example ? ['b_ndebug=true'] : ['optimization=0'],
  )
  if 'test' in example
    test(
      name,
      python,
      args: example['test'],
      env: {'EXAMPLE': program.full_path(), 'PYTHONPATH': meson.current_source_dir() / 'tests'},
      depends: program,
      suite: 'examples',
      timeout: 120,
    )
  else
    test(name, program, suite: 'examples')
  endif
endforeach
