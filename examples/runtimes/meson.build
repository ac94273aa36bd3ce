examples += {
  'inverted_residual': {'sources': files('inverted_residual.cpp'), 'test': files('test_inverted_residual.py')},
  'runtimes_snippets': {'sources': files('snippets.cpp')},
}
