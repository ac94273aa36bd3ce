# To add NAME_test.cpp, add NAME to one of these lists. Operator tests include harness/checks.hpp
# and share one compiled copy of the library. Direct tests include the library themselves.
operator_tests = [
  'arithmetic',
  'concat',
  'fused_kernels',
  'layout',
  'operator_pairs',
  'pipeline',
  'prelu',
  'property',
  'quantize',
  'recorded',
  'resize',
  'upsample',
]
direct_tests = ['direct_path', 'graph', 'guarantees', 'interface', 'plan', 'rewrite', 'xtensor']

reference_sources = files(
  'reference/elementwise.cpp',
  'reference/movement.cpp',
  'reference/quantization.cpp',
  'reference/resize.cpp',
  'reference/tensor.cpp',
)
harness_sources = files(
  'harness/expression.cpp',
  'harness/expression_generator.cpp',
  'harness/generate_elementwise.cpp',
  'harness/generate_movement.cpp',
  'harness/generate_resize.cpp',
  'harness/guarded_pages.cpp',
  'harness/heap.cpp',
  'harness/library.cpp',
  'harness/ops_elementwise.cpp',
  'harness/ops_movement.cpp',
  'harness/ops_resize.cpp',
  'harness/random_values.cpp',
  'harness/strided_tensor.cpp',
)

# An operator family's meson.build appends to the four lists above. Test names are relative to this
# directory:
#   reference_sources += files('reference.cpp')
#   operator_tests += ['image/warp']  # image/warp_test.cpp
foreach family : ['image', 'resample', 'runtime']
  subdir(family)
endforeach

reference = static_library('reference', reference_sources, override_options: ['optimization=2'])

test_base_dep = declare_dependency(
  compile_args: [
    '-DTENSOROPS_TEST_SANITIZED=@0@'.format(get_option('b_sanitize') != 'none'),
    '-DTENSOROPS_VECTORS_DIR="@0@"'.format(meson.current_source_dir() / 'vectors'),
  ],
  include_directories: include_directories('.'),
  link_with: reference,
  dependencies: [tensorops_dep, doctest_dep, dependency('threads')],
)

# The suites share one optimized copy of the runtime. The examples, the programs in builds/ and the
# packaging tests use the library header-only.
runtime = static_library(
  'runtime',
  '../include/tensorops/implementation.cpp',
  cpp_args: '-DTENSOROPS_SEPARATE_COMPILATION',
  dependencies: tensorops_dep,
)
test_dep = declare_dependency(
  compile_args: '-DTENSOROPS_SEPARATE_COMPILATION',
  link_with: runtime,
  dependencies: test_base_dep,
)

# Use link_whole: no symbol refers to a source that only registers op generators.
harness = static_library('harness', harness_sources, dependencies: [test_dep, openmp_dep])

doctest_main = static_library(
  'doctest_main',
  'harness/main.cpp',
  dependencies: doctest_dep,
  override_options: ['optimization=0'],
)

# Idle OpenMP threads would otherwise spin, and slow the concurrent tests.
test_env = {'OMP_WAIT_POLICY': 'passive'}
programs = {}
foreach kind, names : {'operator': operator_tests, 'direct': direct_tests}
  sources = kind == 'operator' ? ['harness/checks.cpp'] : ['harness/guarded_pages.cpp', 'harness/heap.cpp']
  foreach name : names
    sources += f'@name@_test.cpp'
  endforeach
  # Unoptimized is the quickest to build, but the library's kernels are then too slow under an emulator.
  level = kind == 'direct' and meson.is_cross_build() ? 1 : 0
  program = executable(
    f'@kind@_tests',
    sources,
    link_with: doctest_main,
    link_whole: kind == 'operator' ? [harness] : [],
    dependencies: [test_dep, openmp_dep],
    override_options: [f'optimization=@level@'],
  )
  programs += {kind: program}
  foreach name : names
    test(
      name.replace('/', '_'),
      program,
      args: [f'--source-file=*tests/@name@_test.cpp', '--test-suite-exclude=huge,exhaustive'],
      suite: 'unit',
      env: test_env,
      priority: name in ['property', 'resize'] ? 1 : 0,  # the longest start first
      timeout: 600,
    )
  endforeach
  # These need about 10 GB of memory.
  test(
    f'huge-@kind@',
    program,
    args: '--test-suite=huge',
    suite: 'huge',
    is_parallel: false,
    timeout: 600,
  )
endforeach

test(
  'bilinear',
  programs['operator'],
  args: '--test-suite=exhaustive',
  suite: 'exhaustive',
  timeout: 3600,
)
add_test_setup('default', exclude_suites: ['huge', 'exhaustive'], is_default: true)

# scripts/test-variants builds and runs the rest.
executable(
  'digest',
  'digest.cpp',
  link_whole: harness,
  dependencies: [test_dep, openmp_dep],
  build_by_default: false,
)
executable(
  'fuzz',
  'fuzz.cpp',
  link_whole: harness,
  link_args: '-fsanitize=fuzzer',
  dependencies: [test_dep, openmp_dep],
  build_by_default: false,
)
subdir('builds')
