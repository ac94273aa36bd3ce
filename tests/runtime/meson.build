reference_sources += files('reference.cpp')
harness_sources += files('generate.cpp', 'ops.cpp')
operator_tests += ['runtime/axis_quant', 'runtime/quantized_arithmetic']
direct_tests += ['runtime/element_types', 'runtime/map']
