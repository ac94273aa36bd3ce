#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <limits>
#include <stdfloat>

#include <tensorops/interop/dlpack.hpp>
#include <tensorops/ops.hpp>

namespace to = tensorops;

namespace {

struct matrix {
  std::array<float, 6> memory{0, 1, 2, 3, 4, 5};
  std::array<std::int64_t, 2> shape{2, 3};
  std::array<std::int64_t, 2> strides{};
  DLTensor tensor{memory.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape.data(), nullptr, 0};
};

void check_rejected(const DLTensor& tensor, const char* expected_message) {
  CHECK_THROWS_WITH_AS(to::as_view<const float>(tensor), doctest::Contains(expected_message),
                       to::error);
}

}  // namespace

TEST_CASE_FIXTURE(matrix, "DLPack: no strides means row-major") {
  const to::view<const float> values = to::as_view<const float>(tensor);
  CHECK(values.data() == memory.data());
  CHECK(values.shape() == to::dims{2, 3});
  CHECK(values.strides() == to::dims{3, 1});
}

TEST_CASE_FIXTURE(matrix, "DLPack: strides and the byte offset are honoured") {
  shape = {2, 2};
  strides = {-1, 3};
  tensor.strides = strides.data();
  tensor.byte_offset = 2 * sizeof(float);
  std::array<float, 4> read{};
  const to::view<float> dense(read.data(), {2, 2});
  to::assign(dense, to::as_view<const float>(tensor));
  CHECK(read == std::array<float, 4>{2, 5, 1, 4});
  to::assign(to::as_view<float>(tensor), dense * 10.0f);
  CHECK(memory == std::array<float, 6>{0, 10, 20, 3, 40, 50});
}

TEST_CASE_FIXTURE(matrix, "DLPack: a scalar has no shape array") {
  tensor.ndim = 0;
  tensor.shape = nullptr;
  CHECK(to::as_view<const float>(tensor).shape() == to::dims{});
}

TEST_CASE_FIXTURE(matrix, "DLPack: integers are distinguished by sign and width") {
  tensor.dtype = {kDLUInt, 8, 1};
  CHECK(to::as_view<std::uint8_t>(tensor).shape() == to::dims{2, 3});
  CHECK_THROWS_AS(to::as_view<std::int8_t>(tensor), to::error);
  tensor.dtype = {kDLInt, 16, 1};
  CHECK(to::as_view<std::int16_t>(tensor).shape() == to::dims{2, 3});
  CHECK_THROWS_AS(to::as_view<std::int32_t>(tensor), to::error);
}

TEST_CASE_FIXTURE(matrix, "DLPack: another type is an error") {
  tensor.dtype = {kDLInt, 32, 1};
  check_rejected(tensor, "is int32, expected float32");
  tensor.dtype = {kDLFloat, 32, 4};
  check_rejected(tensor, "is float32x4, expected float32");
}

#ifdef __FLT16_MAX__
TEST_CASE_FIXTURE(matrix, "DLPack: _Float16 matches only kDLFloat") {
  tensor.dtype = {kDLFloat, 16, 1};
  CHECK(to::as_view<const _Float16>(tensor).shape() == to::dims{2, 3});
  CHECK_THROWS_AS(to::as_view<std::uint16_t>(tensor), to::error);
  tensor.dtype = {kDLBfloat, 16, 1};
  CHECK_THROWS_WITH_AS(to::as_view<_Float16>(tensor),
                       doctest::Contains("is bfloat16, expected float16"), to::error);
}
#endif

#ifdef __STDCPP_BFLOAT16_T__
TEST_CASE_FIXTURE(matrix, "DLPack: std::bfloat16_t matches only kDLBfloat") {
  tensor.dtype = {kDLBfloat, 16, 1};
  CHECK(to::as_view<const std::bfloat16_t>(tensor).shape() == to::dims{2, 3});
  tensor.dtype = {kDLFloat, 16, 1};
  CHECK(to::as_view<const std::float16_t>(tensor).shape() == to::dims{2, 3});
  CHECK_THROWS_WITH_AS(to::as_view<std::bfloat16_t>(tensor),
                       doctest::Contains("is float16, expected bfloat16"), to::error);
}
#endif

TEST_CASE_FIXTURE(matrix, "DLPack: bool matches only kDLBool") {
  tensor.dtype = {kDLBool, 8, 1};
  CHECK(to::as_view<const bool>(tensor).shape() == to::dims{2, 3});
  CHECK_THROWS_AS(to::as_view<std::uint8_t>(tensor), to::error);
  tensor.dtype = {kDLUInt, 8, 1};
  CHECK_THROWS_AS(to::as_view<const bool>(tensor), to::error);
}

TEST_CASE_FIXTURE(matrix, "DLPack: an 8-bit float is not an 8-bit integer") {
  tensor.dtype = {kDLFloat8_e4m3, 8, 1};
  CHECK_THROWS_WITH_AS(to::as_view<std::int8_t>(tensor), doctest::Contains("type code 8"),
                       to::error);
}

TEST_CASE("DLPack: x86's padded long double is not float128") {
  constexpr bool is_extended_precision = std::numeric_limits<long double>::digits == 64;
  CHECK(to::detail::get_dlpack_type_code<long double>().has_value() != is_extended_precision);
  CHECK(to::detail::get_dlpack_type_code<double>() == kDLFloat);
}

TEST_CASE_FIXTURE(matrix, "DLPack: a read-only versioned tensor requires a const type") {
  DLManagedTensorVersioned managed{{DLPACK_MAJOR_VERSION, 0}, nullptr, nullptr, 0, tensor};
  CHECK(to::as_view<float>(managed).data() == memory.data());
  managed.flags = DLPACK_FLAG_BITMASK_IS_COPIED;
  CHECK(to::as_view<float>(managed).data() == memory.data());
  managed.flags |= DLPACK_FLAG_BITMASK_READ_ONLY;
  CHECK(to::as_view<const float>(managed).data() == memory.data());
  CHECK_THROWS_WITH_AS(to::as_view<float>(managed), doctest::Contains("read-only"), to::error);
  CHECK_THROWS_AS(to::as_view<const double>(managed), to::error);
}

TEST_CASE_FIXTURE(matrix, "DLPack: any minor version is accepted, and no other major version") {
  DLManagedTensorVersioned managed{{DLPACK_MAJOR_VERSION, 99}, nullptr, nullptr, 0, tensor};
  CHECK(to::as_view<const float>(managed).shape() == to::dims{2, 3});
  for (const std::uint32_t major_version : {0U, DLPACK_MAJOR_VERSION + 1U}) {
    managed.version.major = major_version;
    CHECK_THROWS_WITH_AS(to::as_view<const float>(managed), doctest::Contains("major version"),
                         to::error);
  }
}

TEST_CASE_FIXTURE(matrix, "DLPack: a null shape with a nonzero rank is an error") {
  tensor.shape = nullptr;
  check_rejected(tensor, "shape is null");
}

TEST_CASE_FIXTURE(matrix, "DLPack: pinned host memory is accepted, and a GPU's is not") {
  tensor.device.device_type = kDLCUDAHost;
  CHECK(to::as_view<const float>(tensor).data() == memory.data());
  tensor.device.device_type = kDLCUDA;
  check_rejected(tensor, "device type 2");
}

TEST_CASE_FIXTURE(matrix, "DLPack: a rank out of range is an error") {
  for (const int rank : {-1, 9}) {
    tensor.ndim = rank;
    check_rejected(tensor, "rank");
  }
}

TEST_CASE_FIXTURE(matrix, "DLPack: a misaligned offset is an error") {
  tensor.byte_offset = 1;
  check_rejected(tensor, "aligned");
}
