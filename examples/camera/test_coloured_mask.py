import struct
import unittest
import zlib
from array import array
from pathlib import Path

from harness import ExampleTest, encode_npy, encode_png


def read_first_row(path: Path) -> list[tuple[int, ...]]:
    """Decodes the first row of an RGB PNG, for which no filter has a row above to use."""
    data, offset, compressed = path.read_bytes(), 8, b""
    while offset < len(data):
        length, kind = struct.unpack_from(">I4s", data, offset)
        compressed += data[offset + 8 : offset + 8 + length] if kind == b"IDAT" else b""
        offset += length + 12
    width = struct.unpack_from(">I", data, 16)[0]
    filter_type, *samples = zlib.decompress(compressed)[: 1 + 3 * width]
    for i in range(3, len(samples)):
        left = samples[i - 3]
        samples[i] = (samples[i] + [0, left, 0, left // 2, left][filter_type]) % 256
    return [tuple(samples[i : i + 3]) for i in range(0, len(samples), 3)]


class ColouredMask(ExampleTest):
    def write_inputs(self, logits: list[list[float]]) -> tuple[Path, Path]:
        """One row of logits for each class, and an 8 x 3 image."""
        data = array("f", [value for row in logits for value in row]).tobytes()
        return (
            self.write_file("logits.npy", encode_npy((len(logits), 1, 2), data, "<f4")),
            self.write_file("image.png", encode_png([[[9]] * 8] * 3)),
        )

    def test_logits_are_interpolated_before_the_argmax(self) -> None:
        # Class 12 is the largest only between the two source pixels.
        logits: list[list[float]] = [[0, 0], [10, 0], [0, 10], *[[0.0, 0.0]] * 9, [7, 7]]
        self.run_example(*self.write_inputs(logits), self.directory / "mask.png")
        expected = [(128, 0, 0)] * 3 + [(64, 0, 128)] * 2 + [(0, 128, 0)] * 3
        self.assertEqual(read_first_row(self.directory / "mask.png"), expected)

    def test_bad_arguments(self) -> None:
        self.assert_fails("usage")
        inputs = self.write_inputs([[0, 0]] * 257)
        self.assert_fails("argmax: .* indices above 255", *inputs, self.directory / "mask.png")


if __name__ == "__main__":
    unittest.main()
