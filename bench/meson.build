# Benchmarks measure this machine's best instruction set, unless cpp_args chooses another.
bench_args = cpp.get_supported_arguments('-march=native')
foreach argument : get_option('cpp_args')
  if argument.startswith('-m')
    bench_args = []
  endif
endforeach

benchmark(
  'operators',
  executable(
    'operators',
    'operators/arithmetic.cpp',
    'operators/movement.cpp',
    cpp_args: bench_args,
    override_options: ['b_ndebug=true'],
    dependencies: [tensorops_dep, dependency('catch2-with-main', include_type: 'system')],
  ),
  # Plain xtensor takes up to a second for one memory-sized call, so samples are few.
  args: ['--benchmark-samples=5', '--benchmark-warmup-time=10', '--benchmark-no-analysis'],
  timeout: 400,
  verbose: true,
)

ratio_programs = {
  'overheads': [],
  'interfaces': [],
  'cliffs': [declare_dependency(sources: 'ratios/cliffs_extended.cpp')],
  'fusion': [],
  'pairs': [],
  'chains': [],
}
if host_machine.system() == 'linux'
  ratio_programs += {'peak_memory': []}
endif
if host_machine.system() == 'linux' and openmp_dep.found()
  ratio_programs += {'threads': [openmp_dep]}
endif
foreach name, extra_deps : ratio_programs
  program = executable(
    name,
    'ratios' / name + '.cpp',
    cpp_args: bench_args,
    override_options: ['b_ndebug=true'],
    dependencies: [tensorops_dep, extra_deps],
  )
  # Left unbound, two OpenMP threads can spin on one core.
  benchmark(name, program, env: {'OMP_PROC_BIND': 'true'}, timeout: 300, verbose: true)
endforeach

# These files are targets as well, so that a plain build notices when one stops compiling.
static_library(
  'compile_time',
  'compile_time/camera_pipeline.cpp',
  'compile_time/one_prelu.cpp',
  'compile_time/with_tensorops.cpp',
  'compile_time/with_xtensor.cpp',
  'neon/workloads.cpp',
  dependencies: tensorops_dep,
)
