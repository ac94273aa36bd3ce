project('consumer', 'cpp', default_options: ['cpp_std=c++23'])

executable('consumer', 'consumer.cpp', dependencies: dependency('tensorops', version: '>=0.1'))
