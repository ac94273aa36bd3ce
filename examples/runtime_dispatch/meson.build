# The Meson recipe for one binary with several instruction sets. In your own project, `tensorops_dep`
# is dependency('tensorops').
sources = files('preprocess.cpp')
isolate_variant = find_program(tensorops_dep.get_variable('isolate_variant'))
wide_variants = host_machine.cpu_family() == 'x86_64' ? {'avx2': 'x86-64-v3', 'avx512': 'x86-64-v4'} : {}

isolated_objects = []
foreach variant, architecture : wide_variants
  objects = static_library(
    variant,
    sources,
    cpp_args: [f'-march=@architecture@', f'-DTENSOROPS_VARIANT=tensorops_@variant@'],
    dependencies: tensorops_dep,
    override_options: ['b_lto=false'],
    build_by_default: false,
  ).extract_all_objects(recursive: false)
  isolated_objects += custom_target(
    input: objects,
    output: f'@variant@.o',
    command: [isolate_variant, variant, '@OUTPUT@', '@INPUT@'],
  )
endforeach

executable(
  'runtime_dispatch',
  ['main.cpp', sources, isolated_objects],
  cpp_args: '-DTENSOROPS_VARIANT=tensorops_baseline',
  dependencies: tensorops_dep,
  build_by_default: false,  # tests/packaging/run builds and runs it
)
