project('xsimd', version: '14.3.0', license: 'BSD-3-Clause')

meson.override_dependency('xsimd', declare_dependency(include_directories: 'include'))
