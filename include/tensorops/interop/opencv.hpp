// cv::Mat as a view, to read or to assign to.
#pragma once

#include <tensorops/base/view.hpp>

#include <opencv2/core.hpp>

#include <type_traits>

namespace tensorops {

/// Borrows the elements, which must be of type T. A 2-D matrix is rows x columns x channels, even
/// with one channel. Any other rank has a channel axis only if it has several channels.
/// As in OpenCV, a const matrix may have mutable elements, so that `mat(region)` can be written to.
template <class T>
view<T> as_view(const cv::Mat& mat) {
  constexpr int depth = cv::traits::Depth<std::remove_const_t<T>>::value;
  static_assert(cv::DataType<std::remove_const_t<T>>::channels == 1,
                "tensorops: as_view takes the type of one channel, such as float for CV_32FC3");
  if (mat.depth() != depth) {
    fail("as_view: the cv::Mat's depth is ", cv::depthToString(mat.depth()), ", expected ",
         cv::depthToString(depth));
  }
  T* const data = reinterpret_cast<T*>(mat.data);
  // Both a default-constructed matrix and a scalar have dims == 0.
  if (mat.dims == 0 && mat.empty()) return {data, {0, 0, mat.channels()}};

  dims shape, strides;
  for (int axis = 0; axis < mat.dims; ++axis) {
    shape.push_back(mat.size.p[axis]);
    strides.push_back(static_cast<index_t>(mat.step1(axis)));
  }
  if (mat.dims == 2 || mat.channels() > 1) {
    shape.push_back(mat.channels());
    strides.push_back(1);
  }
  return {data, shape, strides};
}

}  // namespace tensorops
