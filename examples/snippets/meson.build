# The C++ in README.md and docs/ is copied from these programs. They check results, not speed.
foreach name : ['readme', 'manual']
  program = executable(
    name,
    name + '.cpp',
    dependencies: tensorops_dep,
    override_options: ['optimization=0'],
  )
  test(name + '_snippets', program, suite: 'examples')
endforeach

test('markdown_blocks', find_program('check_markdown.py'), suite: 'examples')
