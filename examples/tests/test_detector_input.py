import struct
import unittest
from pathlib import Path

from harness import DATA, FULL_DEVICE, ExampleTest, Pixel, encode_png, read_npy

INPUT_SIZE = 640
BORDER = [114] * 3


def add_exif_orientation(jpeg: bytes, orientation: int) -> bytes:
    """Inserts an APP1 segment whose TIFF directory has one entry: Orientation (0x0112), a SHORT."""
    tiff = struct.pack(">2sHIHHHIHHI", b"MM", 42, 8, 1, 0x0112, 3, 1, orientation, 0, 0)
    payload = b"Exif\0\0" + tiff
    return jpeg[:2] + struct.pack(">HH", 0xFFE1, len(payload) + 2) + payload + jpeg[2:]


class DetectorInput(ExampleTest):
    def write_halves(self, left: Pixel, right: Pixel, bits: int = 8) -> Path:
        """A 64 x 32 image, which fills rows 160 to 479 of the model's input."""
        return self.write_file("halves.png", encode_png([[left] * 32 + [right] * 32] * 32, bits))

    def assert_halves(self, image: Path, left: Pixel, right: Pixel) -> None:
        self.run_example(image, self.directory / "out.npy")
        shape, values = read_npy(self.directory / "out.npy")
        self.assertEqual(shape, (1, 3, INPUT_SIZE, INPUT_SIZE))
        expected = {(159, 0): BORDER, (160, 0): left, (479, 639): right, (480, 639): BORDER}
        for (y, x), rgb in expected.items():
            for actual, code in zip(
                values[y * INPUT_SIZE + x :: INPUT_SIZE * INPUT_SIZE], rgb, strict=True
            ):
                self.assertAlmostEqual(actual, code / 255, places=6)

    def test_rgb(self) -> None:
        self.assert_halves(
            self.write_halves([10, 20, 30], [255, 0, 90]), [10, 20, 30], [255, 0, 90]
        )

    def test_grey(self) -> None:
        self.assert_halves(self.write_halves([10], [200]), [10] * 3, [200] * 3)

    def test_alpha_is_ignored(self) -> None:
        self.assert_halves(self.write_halves([1, 2, 3, 0], [4, 5, 6, 128]), [1, 2, 3], [4, 5, 6])
        self.assert_halves(self.write_halves([10, 0], [200, 128]), [10] * 3, [200] * 3)

    def test_16_bits(self) -> None:
        colour = self.write_halves([0x1020, 0x3040, 0x5060], [0xFFFF, 0, 0x8000], bits=16)
        self.assert_halves(colour, [0x10, 0x30, 0x50], [0xFF, 0, 0x80])
        self.assert_halves(self.write_halves([0x1020], [0xF0E0], bits=16), [0x10] * 3, [0xF0] * 3)

    def test_boxes_are_mapped_back_and_clipped(self) -> None:
        image = self.write_halves([0], [0])
        boxes = self.run_example(
            image, self.directory / "out.npy", "100 200 300 400", "0 0 640 640"
        )
        self.assertEqual(boxes.splitlines(), ["10.0 4.0 30.0 24.0", "0.0 0.0 64.0 32.0"])

    def test_bad_images(self) -> None:
        out = self.directory / "out.npy"
        self.assert_fails("missing.png: No such file", self.directory / "missing.png", out)
        contents = {
            "empty.png": b"",
            "text.png": b"This is not an image.",
            "truncated.png": self.write_halves([1], [2]).read_bytes()[:-30],
            "truncated.jpg": (DATA / "cat.jpg").read_bytes()[:20000],
        }
        for name, content in contents.items():
            with self.subTest(name):
                bad = self.write_file(name, content)
                self.assert_fails(f"{name}: not an image, or damaged", bad, out)
        self.assertFalse(out.exists())

    def test_bad_arguments(self) -> None:
        self.assert_fails("usage")
        self.assert_fails("four numbers", DATA / "cat.jpg", self.directory / "out.npy", "1 2 3")
        self.assert_fails("no/out.npy", DATA / "cat.jpg", self.directory / "no" / "out.npy")

    def test_full_disk(self) -> None:
        self.assert_fails("/dev/full: .*No space left", DATA / "cat.jpg", FULL_DEVICE)
        self.assert_fails_on_full_stdout(DATA / "cat.jpg", self.directory / "out.npy", "1 2 3 4")

    def sample_grid(self, orientation: int) -> list[list[float]]:
        """Red values of the photograph at a 4 x 4 grid that is symmetric about the centre."""
        jpeg = add_exif_orientation((DATA / "cat.jpg").read_bytes(), orientation)
        self.run_example(self.write_file("oriented.jpg", jpeg), self.directory / "out.npy")
        _, values = read_npy(self.directory / "out.npy")
        indices = [150, 260, INPUT_SIZE - 1 - 260, INPUT_SIZE - 1 - 150]
        return [[values[y * INPUT_SIZE + x] for x in indices] for y in indices]

    def test_every_exif_orientation(self) -> None:
        stored = self.sample_grid(1)
        transposed = [list(column) for column in zip(*stored, strict=True)]
        expected_grids = {
            2: [row[::-1] for row in stored],
            3: [row[::-1] for row in stored[::-1]],
            4: stored[::-1],
            5: transposed,
            6: [row[::-1] for row in transposed],
            7: [row[::-1] for row in transposed[::-1]],
            8: transposed[::-1],
        }
        for orientation, expected in expected_grids.items():
            with self.subTest(orientation=orientation):
                self.assertEqual(self.sample_grid(orientation), expected)


if __name__ == "__main__":
    unittest.main()
