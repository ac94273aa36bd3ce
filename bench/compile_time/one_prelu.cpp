// The smallest use of the library.
#include <tensorops/ops.hpp>

namespace to = tensorops;

void activate(const to::view<float>& out, const to::view<const float>& x,
              const to::view<const float>& alpha) {
  to::assign(out, to::prelu(x, alpha));
}
