project(
  'tensorops',
  'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.12',
  default_options: [
    'cpp_std=c++23',
    'buildtype=release',
    'warning_level=3',
    'pkgconfig.relocatable=true',
  ],
)

cpp = meson.get_compiler('cpp')
minimum_compiler_version = {'gcc': '16', 'clang': '22'}.get(cpp.get_id(), '0')
if cpp.version().version_compare('<' + minimum_compiler_version)
  error('tensorops needs GCC 16 or clang 22, but the compiler is', cpp.get_id(), cpp.version())
endif
libstdcxx_version = cpp.get_define('_GLIBCXX_RELEASE', prefix: '#include <version>')
if libstdcxx_version != '' and libstdcxx_version.version_compare('<16')
  error(f'tensorops needs libstdc++ 16, but the compiler uses @libstdcxx_version@: pass --gcc-install-dir to clang')
endif

# xsimd must be searched first, because xtensor's include directory may contain another copy of it.
# Meson searches the system include directory of the last dependency first.
minimum_versions = {'xsimd': '13.2', 'xtl': '0.8', 'xtensor': '0.27'}
library_deps = []
pkgconfig_requires = []
foreach name, minimum : minimum_versions
  library_deps = [dependency(name, version: '>=' + minimum, include_type: 'system')] + library_deps
  pkgconfig_requires += f'@name@ >= @minimum@'
endforeach

variables = {'isolate_variant': meson.current_source_dir() / 'cmake/isolate-variant'}
tensorops_dep = declare_dependency(
  include_directories: include_directories('include'),
  dependencies: library_deps,
  variables: variables,
)
# As a source of the consumer's target, the runtime is compiled with that target's -m flags.
separate_dep = declare_dependency(
  compile_args: '-DTENSOROPS_SEPARATE_COMPILATION',
  sources: files('include/tensorops/implementation.cpp'),
  dependencies: tensorops_dep,
  variables: variables,
)
meson.override_dependency('tensorops', get_option('separate_compilation') ? separate_dep : tensorops_dep)

# A parent project gets the dependency and nothing else: no targets, tests or installed files.
if meson.is_subproject()
  subdir_done()
endif

install_subdir('include/tensorops', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'tensorops',
  description: 'Fused SIMD tensor operators for C++23',
  requires: pkgconfig_requires,
  variables: {'isolate_variant': '${prefix}' / get_option('datadir') / 'cmake/tensorops/isolate-variant'},
  install_dir: get_option('datadir') / 'pkgconfig',
)
subdir('cmake')

add_project_arguments(cpp.get_supported_arguments('-Wconversion', '-Wshadow'), language: 'cpp')

if get_option('tests') or get_option('examples') or get_option('benchmarks')
  openmp_dep = dependency('openmp', required: false)
  # Clang has <omp.h> even for a target whose OpenMP runtime is not installed.
  if not cpp.links('int main() {}', dependencies: openmp_dep, name: 'OpenMP runtime')
    openmp_dep = dependency('', required: false)
  endif
endif
if get_option('tests')
  doctest_dep = dependency('doctest', include_type: 'system')
  subdir('tests')
  subdir('tests/interop')
endif
if get_option('examples')
  subdir('examples')
  subdir('examples/snippets')
endif
if get_option('benchmarks')
  subdir('bench')
endif
