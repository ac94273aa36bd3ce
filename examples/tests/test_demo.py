import struct
import unittest

from harness import DATA, FULL_DEVICE, ExampleTest, encode_png

PANELS = (
    "letterbox",
    "upsample",
    "resize_bilinear",
    "pillow_lanczos",
    "prelu",
    "stack",
    "requantizing concat",
    "yuv_to_rgb",
    "warp_affine",
    "warp_perspective",
    "crop_and_resize",
    "pillow_bicubic, center_crop",
    "pad, reflected",
    "space_to_depth",
    "argmax, lookup",
    "lookup",
)


class Demo(ExampleTest):
    def test_every_family_is_reported_and_drawn(self) -> None:
        montage = self.directory / "demo.png"
        for image in DATA / "cat.jpg", self.write_file("one_pixel.png", encode_png([[[7]]])):
            report = self.run_example(image, montage)
            self.assertRegex(report, r"Instruction set: \w+")
            for step in PANELS:
                self.assertRegex(report, rf"\n{step} +\d+x\d+x3 -> 256x384x3 +[\d.]+ us")
            self.assertEqual(struct.unpack(">II", montage.read_bytes()[16:24]), (1536, 1136))

    def test_unwritable_output(self) -> None:
        self.assert_fails("cannot be written", DATA / "cat.jpg", self.directory / "no" / "demo.png")

    def test_full_disk(self) -> None:
        self.assert_fails("/dev/full: .*No space left", DATA / "cat.jpg", FULL_DEVICE)
        self.assert_fails_on_full_stdout(DATA / "cat.jpg", self.directory / "demo.png")


if __name__ == "__main__":
    unittest.main()
