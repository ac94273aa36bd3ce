// The text of `plan::describe`.
#pragma once

#include <tensorops/nodes/map_cursor.hpp>
#include <tensorops/plan/executor.hpp>

namespace tensorops::inline TENSOROPS_ISA {

/// One line for each cursor, indented below its consumer. A shared subtree is listed once.
inline void describe_node(text_buffer& text, cursor& node, int indent, index_t mark) {
  for (int level = 0; level < indent; ++level) text.append("  ");
  if (map_cursor* chain = node.as_map()) {
    const map_program& program = chain->get_program();
    text.append("elementwise(");
    for (std::size_t i = 0; i < program.steps().size(); ++i) {
      text.append(i > 0 ? ", " : "", program.get_step_name(i));
    }
    text.append(")");
  } else {
    text.append(node.memory() != nullptr && node.is_constant() ? "constant" : node.name());
  }
  text.append(" ", node.shape());
  if (!node.try_mark(mark)) return text.append(" (as above)\n");
  text.append("\n");
  for (cursor* input : node.inputs()) describe_node(text, *input, indent + 1, mark);
}

inline void describe_executor(text_buffer& text, const executor& stages) {
  const worker& primary = stages.get_primary_worker();
  constexpr index_t mark = -2;  // the marks of other traversals are stage indices
  index_t stage_count = 0;
  for (const stage& current : stages.get_stages()) {
    if (!is_live(current)) continue;
    const axis_order order = current.root->order();
    const index_t elements = primary.get_workspace().tile_elements(current.root->element_size());
    text.append("stage ", stage_count++, ": tile shape ",
                select_tile_shape(current.count, order, order, elements), "\n");
    describe_node(text, *current.root, 1, mark);
  }
  text.append("rewrites:");
  const arena_list<rewrite_count>& rewrites = primary.get_workspace().get_rewrites();
  for (const rewrite_count& entry : rewrites) text.append(" ", entry.name, "=", entry.count);
  text.append(rewrites.size() == 0 ? " none" : "",
              "\nscratch bytes per thread: ", primary.get_scratch_bytes(),
              "\nintermediate bytes: ", stages.get_intermediate_bytes(), "\n");
}

}  // namespace tensorops::inline TENSOROPS_ISA
