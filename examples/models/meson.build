examples += {
  'classifier_input': {
    'sources': files('classifier_input.cpp'),
    'dependencies': [image_file_dep],
    'test': files('test_classifier_input.py'),
  },
  'resizing_snippets': {'sources': files('resizing_snippets.cpp')},
}
