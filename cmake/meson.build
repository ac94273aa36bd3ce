# Configured from templates, not by Meson's cmake module, so that installing does not need CMake.
package_dir = get_option('datadir') / 'cmake' / 'tensorops'
package = {
  'version': meson.project_version(),
  'relative_include_dir': import('fs').relative_to(
    get_option('prefix') / get_option('includedir'),
    get_option('prefix') / package_dir,
  ),
}
foreach name : ['tensorops-config.cmake', 'tensorops-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: package, format: 'cmake@', install_dir: package_dir)
endforeach
install_data('isolate-variant', 'tensorops-dispatch.cmake', 'tensorops-target.cmake', install_dir: package_dir)
