import math
import unittest
from array import array
from pathlib import Path

from harness import ExampleTest, encode_npy, encode_png, read_npy

CROP_SIZE = 112


class BoxCrops(ExampleTest):
    def write_inputs(self, shape: tuple[int, ...], corners: list[float]) -> tuple[Path, Path]:
        """In the image, red is the column, green is the row, and blue is 200."""
        image = encode_png([[[x, y, 200] for x in range(256)] for y in range(128)])
        boxes = encode_npy(shape, array("f", corners).tobytes(), "<f4")
        return self.write_file("image.png", image), self.write_file("boxes.npy", boxes)

    def test_each_box_becomes_a_crop(self) -> None:
        corners = [10, 5, 122, 117, 0.5, 0, 224.5, 112, 500, 0, 1e30, 9, 0, 0, math.nan, 9]
        self.run_example(*self.write_inputs((4, 4), corners), self.directory / "out.npy")
        shape, values = read_npy(self.directory / "out.npy")
        self.assertEqual(shape, (4, 3, CROP_SIZE, CROP_SIZE))
        samples = values[20 * CROP_SIZE + 30 :: CROP_SIZE * CROP_SIZE]  # row 20, column 30
        codes = [round((value + 1) * 127.5) for value in samples]
        self.assertEqual(codes, [40, 25, 200, 61, 20, 200, 0, 0, 0, 0, 0, 0])

    def test_no_boxes(self) -> None:
        self.run_example(*self.write_inputs((0, 4), []), self.directory / "out.npy")
        self.assertEqual(read_npy(self.directory / "out.npy"), ((0, 3, CROP_SIZE, CROP_SIZE), []))

    def test_bad_arguments(self) -> None:
        self.assert_fails("usage")
        inputs = self.write_inputs((1, 5), [0, 0, 1, 1, 0.9])
        self.assert_fails(r"boxes has shape \[1, 5\]", *inputs, self.directory / "out.npy")


if __name__ == "__main__":
    unittest.main()
