foreach name, dependencies : {
  'nv12_input': [],
  'box_crops': [image_file_dep],
  'coloured_mask': [image_file_dep],
}
  examples += {
    name: {'sources': files(f'@name@.cpp'), 'dependencies': dependencies, 'test': files(f'test_@name@.py')},
  }
endforeach

examples += {'images_snippets': {'sources': files('snippets.cpp')}}
