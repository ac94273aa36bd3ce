// The runtime's entry points. With TENSOROPS_SEPARATE_COMPILATION, ops.hpp declares them extern,
// and implementation.hpp defines them. Each sets TENSOROPS_INSTANTIATE, so there is no guard.

namespace tensorops::inline TENSOROPS_ISA {

TENSOROPS_INSTANTIATE void workspace::copy<>(const dims&, index_t, const source&, const target&,
                                             index_t);
TENSOROPS_INSTANTIATE void evaluate<>(const untyped_view<void>&, erased_root, const dims&,
                                      const tuning&, const scheduler*, bool);
TENSOROPS_INSTANTIATE plan create_plan<>(const plan_request&);

TENSOROPS_INSTANTIATE void open_node_graph<>(workspace&, const void*, node_graph::root_visitor);
TENSOROPS_INSTANTIATE cursor& open_erased<>(workspace&, const erased_node&);
TENSOROPS_INSTANTIATE cursor& open_shared<>(workspace&, cursor&);
TENSOROPS_INSTANTIATE cursor& open_view<>(workspace&, const untyped_view<const void>&);
TENSOROPS_INSTANTIATE cursor& open_constant<>(workspace&, const dims&, const void*, index_t);
TENSOROPS_INSTANTIATE cursor& fold_constant<>(workspace&, cursor&);
TENSOROPS_INSTANTIATE cursor& materialize<>(workspace&, cursor&, const char*);

TENSOROPS_INSTANTIATE cursor& open_remap<>(workspace&, const dims&, cursor&, const axis_map&);
TENSOROPS_INSTANTIATE cursor& open_reshape<>(workspace&, const dims&, cursor&);
TENSOROPS_INSTANTIATE cursor& open_broadcast<>(workspace&, const dims&, cursor&);
TENSOROPS_INSTANTIATE cursor& open_upsample<>(workspace&, const dims&, cursor&);
TENSOROPS_INSTANTIATE cursor& open_pad<>(workspace&, const dims&, cursor&, const dims&, cursor&);
TENSOROPS_INSTANTIATE cursor& open_pad_with_mode<>(workspace&, const dims&, cursor&, const dims&,
                                                   pad_mode);
TENSOROPS_INSTANTIATE cursor& open_block_move<>(workspace&, const dims&, cursor&,
                                                const block_move&);
TENSOROPS_INSTANTIATE cursor& open_concat<>(workspace&, const dims&, std::size_t,
                                            std::span<cursor*>);
TENSOROPS_INSTANTIATE cursor& open_step<>(workspace&, const dims&, const kernels::map_step&,
                                          std::initializer_list<cursor*>);

// The loops that a chain of float arithmetic on an image's bytes can be fused into.
#define TENSOROPS_INSTANTIATE_LOOP(function)                                          \
  TENSOROPS_INSTANTIATE void kernels::map_loop<kernels::function<std::uint8_t>>::run( \
      const void*, const kernels::map_job&)
TENSOROPS_INSTANTIATE_LOOP(scale_bytes);
TENSOROPS_INSTANTIATE_LOOP(normalize);
TENSOROPS_INSTANTIATE_LOOP(standardize);
TENSOROPS_INSTANTIATE_LOOP(affine_byte_map);
#undef TENSOROPS_INSTANTIATE_LOOP

// The resizes of the commonest element types.
#define TENSOROPS_INSTANTIATE_RESIZE(...)                                                  \
  TENSOROPS_INSTANTIATE cursor& open_resize<__VA_ARGS__>(workspace&, const dims&, cursor&, \
                                                         const resize_geometry&)
TENSOROPS_INSTANTIATE_RESIZE(kernels::two_tap_resize<kernels::nearest_filter>);
TENSOROPS_INSTANTIATE_RESIZE(kernels::two_tap_resize<kernels::bilinear_filter<std::uint8_t>>);
TENSOROPS_INSTANTIATE_RESIZE(kernels::two_tap_resize<kernels::bilinear_filter<float>>);
#undef TENSOROPS_INSTANTIATE_RESIZE
TENSOROPS_INSTANTIATE cursor& open_filter<std::uint8_t>(workspace&, const dims&, cursor&,
                                                        const resize_geometry&,
                                                        const kernels::filter_kernel&);

}  // namespace tensorops::inline TENSOROPS_ISA

#undef TENSOROPS_INSTANTIATE
