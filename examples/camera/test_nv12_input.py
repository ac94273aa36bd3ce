import unittest
from pathlib import Path

from harness import FULL_DEVICE, ExampleTest, read_npy

INPUT_SIZE = 640


class Nv12Input(ExampleTest):
    def write_frame(self) -> Path:
        """64 x 32 with a stride of 80 and a short last row: red on the left, white on the right."""
        luma = bytes([100] * 32 + [235] * 32 + [0] * 16) * 32
        chroma = bytes([90, 200] * 16 + [128, 128] * 16 + [0] * 16) * 16
        return self.write_file("frame.nv12", luma + chroma[:-16])

    def test_colours_and_padding(self) -> None:
        self.run_example(self.write_frame(), "64", "32", "80", self.directory / "out.npy")
        shape, values = read_npy(self.directory / "out.npy")
        self.assertEqual(shape, (1, 3, INPUT_SIZE, INPUT_SIZE))
        expected = {(159, 0): [114] * 3, (160, 0): [213, 54, 21], (479, 639): [255] * 3}
        for (y, x), rgb in expected.items():
            pixel = values[y * INPUT_SIZE + x :: INPUT_SIZE * INPUT_SIZE]
            self.assertEqual([round(255 * value) for value in pixel], rgb)

    def test_bad_arguments(self) -> None:
        frame, out = self.write_frame(), self.directory / "out.npy"
        self.assert_fails("usage")
        self.assert_fails("HEIGHT is '0'", frame, "64", "0", "80", out)
        self.assert_fails("WIDTH is '64x'", frame, "64x", "32", "80", out)
        self.assert_fails("STRIDE must be at least", frame, "64", "32", "63", out)
        self.assert_fails(
            "has 3824 bytes, but the frame requires 3871", frame, "64", "32", "81", out
        )
        self.assert_fails("missing: No such file", self.directory / "missing", "2", "2", "2", out)
        self.assertFalse(out.exists())
        self.assert_fails("No space left", frame, "64", "32", "80", FULL_DEVICE)


if __name__ == "__main__":
    unittest.main()
