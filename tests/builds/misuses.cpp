// Each macro enables one misuse, and the first compiler error must contain the text of the comment
// after it. With no macro defined, the file compiles.
#include <vector>

#include <tensorops/ops.hpp>

namespace to = tensorops;

void misuse(const to::view<float>& reals, const to::view<std::uint8_t>& bytes,
            const to::view<std::int8_t>& signed_bytes) {
  const auto codes = to::quantized(bytes, {0.5F, 0});
  const auto signed_codes = to::quantized(signed_bytes, {0.5F, 0});
  const to::view<const float> read_only(reals.data(), reals.shape());
  to::assign(reals, to::dequantize(codes) + to::dequantize(signed_codes) + read_only);

#if defined(MIXED_ARITHMETIC)  // element type
  reals + bytes;
#elif defined(MIXED_CONCAT)                 // element type
  to::concat(0, reals, bytes);
#elif defined(MIXED_PRELU)                  // element type
  to::prelu(reals, signed_bytes);
#elif defined(MIXED_ASSIGN)                 // element type
  to::assign(reals, bytes);
#elif defined(CONST_DESTINATION)            // const
  to::assign(read_only, reals);
#elif defined(QUANTIZED_ARITHMETIC)         // dequantize
  codes + codes;
#elif defined(QUANTIZED_CAST)               // dequantize
  to::cast<float>(codes);
#elif defined(QUANTIZED_PLAIN_PRELU)        // quant
  to::prelu(signed_codes, signed_codes);
#elif defined(QUANTIZED_JOINED_WITH_PLAIN)  // quantized
  to::concat(0, codes, bytes);
#elif defined(MIXED_CODE_TYPES)             // element type
  to::concat(0, to::quant{1, 0}, codes, signed_codes);
#elif defined(INTEGER_DIVISION)             // floating
  bytes / bytes;
#elif defined(DEQUANTIZE_PLAIN)             // quantized
  to::dequantize(bytes);
#elif defined(QUANTIZE_TO_INT32)            // int16
  to::quantize<std::int32_t>(reals, {1, 0});
#elif defined(BILINEAR_ON_INT32)            // int16
  to::resize_bilinear(to::cast<std::int32_t>(reals), {2, 2}, to::coords::half_pixel);
#elif defined(ANTIALIASED_ON_DOUBLE)        // cast<T>
  to::resize_antialiased(to::cast<double>(reals), {2, 2});
#elif defined(REAL_CLAMP_BOUND)             // quantize_value
  to::clamp(codes, 0.0F, 6.0F);
#elif defined(REAL_PAD_VALUE)               // quantize_value
  to::pad(codes, {1}, {1}, 0.0F);
#elif defined(REAL_LETTERBOX_VALUE)         // quantize_value
  to::letterbox(codes, {2, 2}, 0.0F);
#elif defined(PRELU_ON_FLOAT16)             // float, double
  const to::view<_Float16> halves(nullptr, {0});
  to::assign(halves, to::prelu(halves, halves));
#elif defined(ARITHMETIC_ON_LONG_DOUBLE)    // float, double
  const to::view<long double> wide(nullptr, {0});
  to::assign(wide, wide + wide);
#elif defined(LAZY_PLAN_INPUT)              // with memory
  to::make_plan([](auto x) { return x; }, reals, reals * 2);
#elif defined(THREADS_WITHOUT_OPENMP)       // OpenMP
  to::assign(reals, read_only, to::threads{2});
#endif
}
