project('xtensor', version: '0.27.1', license: 'BSD-3-Clause')

meson.override_dependency(
  'xtensor',
  declare_dependency(include_directories: 'include', dependencies: dependency('xtl')),
)
