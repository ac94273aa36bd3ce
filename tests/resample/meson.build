reference_sources += files('../reference/filter.cpp', 'reference.cpp')
harness_sources += files('generate.cpp')
operator_tests += ['resample/crop', 'resample/options', 'resample/presets']
direct_tests += ['resample/resources']
