project('xtl', version: '0.8.2', license: 'BSD-3-Clause')

meson.override_dependency('xtl', declare_dependency(include_directories: 'include'))
