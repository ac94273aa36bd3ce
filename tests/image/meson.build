reference_sources += files('reference.cpp', 'reference_warp.cpp')
harness_sources += files('generate.cpp', 'ops.cpp', 'ops_warp.cpp')
operator_tests += [
  'image/argmax',
  'image/depth_to_space',
  'image/interface',
  'image/lookup',
  'image/pad',
  'image/warp',
  'image/yuv',
]
