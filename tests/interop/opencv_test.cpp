#include <doctest/doctest.h>

#include <array>
#include <cstdint>
#include <opencv2/core.hpp>
#include <vector>

#include <tensorops/interop/opencv.hpp>
#include <tensorops/ops.hpp>

namespace to = tensorops;

namespace {

cv::Mat make_random_mat(int rows, int columns, int type) {
  cv::Mat mat(rows, columns, type);
  cv::RNG(1).fill(mat, cv::RNG::UNIFORM, -200, 200);
  return mat;
}

bool are_equal(const cv::Mat& a, const cv::Mat& b) { return cv::norm(a, b, cv::NORM_INF) == 0; }

}  // namespace

TEST_CASE("cv::Mat: a region of interest is viewed in place") {
  const cv::Mat frame = make_random_mat(10, 20, CV_32FC3);
  const cv::Mat region = frame(cv::Rect(4, 2, 7, 5));
  const to::view<const float> pixels = to::as_view<const float>(region);
  CHECK(pixels.data() == frame.ptr<float>(2, 4));
  CHECK(pixels.shape() == to::dims{5, 7, 3});
  CHECK(pixels.strides() == to::dims{60, 3, 1});
}

TEST_CASE("cv::Mat: regions are read and written, and other pixels are unchanged") {
  const cv::Mat frame = make_random_mat(40, 50, CV_8UC3);
  const cv::Rect source_region(3, 5, 31, 17), destination_region(9, 2, 31, 17);
  cv::Mat result = make_random_mat(30, 45, CV_8UC3), expected = result.clone();
  cv::flip(frame(source_region), expected(destination_region), 1);
  to::assign(to::as_view<std::uint8_t>(result(destination_region)),
             to::flip(to::as_view<const std::uint8_t>(frame(source_region)), 1));
  CHECK(are_equal(result, expected));
}

TEST_CASE("cv::Mat: padded rows of one channel") {
  std::array<std::int16_t, 8> memory{-4, 2, -8, 99, 6, -2, 0, -99};
  const cv::Mat padded(2, 3, CV_16SC1, memory.data(), 4 * sizeof(std::int16_t));
  const auto values = to::as_view<std::int16_t>(padded);
  CHECK(values.shape() == to::dims{2, 3, 1});
  to::assign(values, to::prelu(values, 2));
  CHECK(memory == std::array<std::int16_t, 8>{-8, 2, -16, 99, 6, -4, 0, -99});
}

TEST_CASE("cv::Mat: a blob keeps its own axes") {
  const cv::Mat image = make_random_mat(4, 5, CV_32FC3);
  const std::array sizes{1, 3, 4, 5};
  cv::Mat blob(4, sizes.data(), CV_32F);
  const auto planes = to::transpose(to::as_view<const float>(image), {2, 0, 1});
  to::assign(to::as_view<float>(blob), to::reshape(planes, sizes));
  cv::Mat green;
  cv::extractChannel(image, green, 1);
  CHECK(are_equal(cv::Mat(4, 5, CV_32F, blob.ptr(0, 1)), green));
}

TEST_CASE("cv::Mat: a vector has rank 1, plus a channel axis if it has several channels") {
  std::vector<float> values{-2, 4, -6};
  const auto value_view = to::as_view<float>(cv::Mat(values));
  CHECK(value_view.shape() == to::dims{3});
  to::assign(value_view, to::prelu(value_view, 0.5f));
  CHECK(values == std::vector<float>{-1, 4, -3});

  std::vector<cv::Point2f> points{{1, 2}, {3, 4}, {5, 6}};
  const auto point_view = to::as_view<float>(cv::Mat(points));
  CHECK(point_view.shape() == to::dims{3, 2});
  to::assign(point_view, to::flip(point_view, -1));
  CHECK(points == std::vector<cv::Point2f>{{2, 1}, {4, 3}, {6, 5}});

  CHECK(to::as_view<float>(cv::Mat(std::vector<float>())).shape() == to::dims{0});
}

TEST_CASE("cv::Mat: a scalar has rank 0, plus a channel axis if it has several channels") {
  const cv::Mat scalar(0, nullptr, CV_32F);
  REQUIRE(scalar.dims == 0);
  CHECK(to::as_view<float>(scalar).shape() == to::dims{});
  CHECK(to::as_view<float>(scalar).data() == scalar.ptr<float>());
  CHECK(to::as_view<float>(cv::Mat(0, nullptr, CV_32FC3)).shape() == to::dims{3});
}

TEST_CASE("cv::Mat: depths of equal width are distinguished") {
  CHECK(to::as_view<cv::hfloat>(cv::Mat(2, 3, CV_16F)).shape() == to::dims{2, 3, 1});
  CHECK_THROWS_AS(to::as_view<cv::bfloat>(cv::Mat(2, 3, CV_16F)), to::error);
  CHECK(to::as_view<bool>(cv::Mat(2, 3, CV_Bool)).shape() == to::dims{2, 3, 1});
  CHECK_THROWS_AS(to::as_view<bool>(cv::Mat(2, 3, CV_8U)), to::error);
}

TEST_CASE("cv::Mat: an empty matrix is an empty image") {
  CHECK(to::as_view<const std::uint8_t>(cv::Mat()).shape() == to::dims{0, 0, 1});
}

TEST_CASE("cv::Mat: another depth is an error that names both") {
  CHECK_THROWS_WITH_AS(to::as_view<const float>(make_random_mat(2, 2, CV_8UC3)),
                       doctest::Contains("depth is CV_8U, expected CV_32F"), to::error);
  CHECK_THROWS_AS(to::as_view<const std::int8_t>(make_random_mat(2, 2, CV_8UC1)), to::error);
}
