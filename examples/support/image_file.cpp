#include "image_file.hpp"

#include <vips/vips8>

#include <cerrno>
#include <cstddef>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "output_file.hpp"

namespace example {
namespace {

using vips::VImage;

template <class T>
using glib_ptr = std::unique_ptr<T, decltype(&g_free)>;

void initialize_vips() {
  [[maybe_unused]] static const bool is_initialized = [] {
    // Failures are reported as exceptions, so warnings on stderr would only duplicate them.
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {},
        nullptr);
    if (VIPS_INIT("example") != 0) throw vips::VError();
    return true;
  }();
}

// Converts RGB to BGR or back, and drops any further channels.
VImage swap_red_and_blue(const VImage& source) {
  return VImage::bandjoin({source[2], source[1], source[0]});
}

VImage render_text(const std::string& text) {
  const glib_ptr<char> markup(g_markup_escape_text(text.c_str(), -1), g_free);
  return VImage::text(markup.get(), VImage::option()->set("font", "sans 16"));
}

void draw_caption(const VImage& canvas, const caption& label) {
  if (label.text.find_first_not_of(' ') == std::string::npos) return;  // libvips rejects these
  // A mask is cropped to its glyphs. yoffset() is its distance from the top of the line.
  const VImage capital = render_text("H");
  const int ascent = capital.yoffset() + capital.height();
  const VImage mask = render_text(label.text);
  canvas.draw_mask({255, 255, 255}, mask, label.x, label.y - ascent + mask.yoffset());
}

}  // namespace

image read_image(const std::string& path) {
  if (!std::ifstream(path)) throw std::system_error(errno, std::generic_category(), path);
  initialize_vips();
  try {
    // VImage::new_from_file would parse square brackets in the path as options.
    const VImage decoded =
        VImage::new_from_source(vips::VSource::new_from_file(path.c_str()), "",
                                VImage::option()->set("fail_on", VIPS_FAIL_ON_TRUNCATED));
    const VImage bgr = swap_red_and_blue(decoded.autorot().colourspace(VIPS_INTERPRETATION_sRGB))
                           .cast(VIPS_FORMAT_UCHAR);
    std::size_t byte_count = 0;
    const glib_ptr<std::uint8_t> samples(
        static_cast<std::uint8_t*>(bgr.write_to_memory(&byte_count)), g_free);
    return {bgr.height(), bgr.width(), {samples.get(), samples.get() + byte_count}};
  } catch (const vips::VError&) {
    throw std::runtime_error(path + ": not an image, or damaged");
  }
}

void write_png(const std::string& path, const image& source, const std::vector<caption>& captions) {
  initialize_vips();
  void* encoded = nullptr;
  std::size_t byte_count = 0;
  try {
    const VImage bgr = VImage::new_from_memory_copy(
        source.bgr.data(), source.bgr.size(), source.width, source.height, 3, VIPS_FORMAT_UCHAR);
    const VImage canvas = swap_red_and_blue(bgr).copy_memory();
    for (const caption& label : captions) draw_caption(canvas, label);
    canvas.write_to_buffer(".png", &encoded, &byte_count);
  } catch (const vips::VError& failure) {
    const std::string cause = failure.what();
    throw std::runtime_error(path + ": cannot be encoded: " + cause.substr(0, cause.find('\n')));
  }
  const glib_ptr<char> png(static_cast<char*>(encoded), g_free);
  write_file(path, {png.get(), byte_count});
}

}  // namespace example
