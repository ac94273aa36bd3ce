import math
import random
import unittest
from array import array
from fractions import Fraction
from itertools import product
from pathlib import Path

from harness import FULL_DEVICE, ExampleTest, encode_npy, read_npy

Tensor = dict[tuple[int, ...], int]
SHAPES = {"deep": (1, 3, 4, 5), "skip": (1, 6, 8, 2), "alpha": (7,)}


def list_indices(shape: tuple[int, ...]) -> list[tuple[int, ...]]:
    return list(product(*map(range, shape)))


def quantize(value: Fraction, scale: Fraction, zero_point: int) -> int:
    steps = math.floor(abs(value / scale) + Fraction(1, 2))
    return max(-128, min(127, (steps if value >= 0 else -steps) + zero_point))


def upscale_2x(deep: Tensor, y: int, x: int, channel: int) -> int:
    """Half-pixel bilinear at 2x, where the nearer tap weighs 3/4 and the farther 1/4."""

    def get_taps(position: int, extent: int) -> list[tuple[int, int]]:
        farther = position // 2 + (1 if position % 2 else -1)
        return [(position // 2, 3), (max(0, min(extent - 1, farther)), 1)]

    pairs = product(get_taps(y, SHAPES["deep"][1]), get_taps(x, SHAPES["deep"][2]))
    return (sum(deep[0, i, j, channel] * u * v for (i, u), (j, v) in pairs) + 8) // 16


def compute_expected_code(tensors: dict[str, Tensor], y: int, x: int, channel: int) -> int:
    """In exact rationals, with the scales and zero points of decoder_step.cpp."""
    skip_channel = channel - SHAPES["deep"][3]
    if skip_channel < 0:
        value = Fraction(upscale_2x(tensors["deep"], y, x, channel) + 10, 8)
    else:
        value = Fraction(tensors["skip"][0, y, x, skip_channel] - 5, 32)
    concatenated = quantize(value, Fraction(3, 32), 0) * Fraction(3, 32)
    slope = Fraction(tensors["alpha"][channel,], 128)
    return quantize(
        concatenated if concatenated >= 0 else concatenated * slope, Fraction(1, 16), -64
    )


class DecoderStep(ExampleTest):
    def setUp(self) -> None:
        super().setUp()
        generator = random.Random(1)
        self.tensors = {
            name: {index: generator.randint(-128, 127) for index in list_indices(shape)}
            for name, shape in SHAPES.items()
        }
        self.output_path = self.directory / "out.npy"

    def save_tensor(self, name: str, fortran: bool = False) -> Path:
        tensor = self.tensors[name]
        order = sorted(tensor, key=lambda index: index[::-1] if fortran else index)
        data = array("b", [tensor[index] for index in order]).tobytes()
        return self.write_file(f"{name}.npy", encode_npy(SHAPES[name], data, fortran=fortran))

    def test_exact_in_c_and_fortran_order(self) -> None:
        expected = [
            compute_expected_code(self.tensors, *index) for index in list_indices((6, 8, 7))
        ]
        for fortran in False, True:
            with self.subTest(fortran=fortran):
                self.run_example(
                    *(self.save_tensor(name, fortran) for name in SHAPES), self.output_path
                )
                self.assertEqual(read_npy(self.output_path), ((1, 6, 8, 7), expected))

    def test_bad_files(self) -> None:
        other_paths = self.save_tensor("skip"), self.save_tensor("alpha"), self.output_path
        self.assert_fails("missing.npy: No such file", self.directory / "missing.npy", *other_paths)
        cases = [
            ("bad.npy: .* is truncated", b""),
            ("bad.npy: .* is truncated", self.save_tensor("deep").read_bytes()[:-1]),
            ("bad.npy: not a .npy file of type .*i1", b"This is not an array at all."),
            ("bad.npy: .*<f4", encode_npy((1, 1, 1, 5), bytes(20), descr="<f4")),
            ("bad.npy: .* its rank is 2", encode_npy((2, 5), bytes(10))),
            ("bad.npy: .* its rank is 0", encode_npy((), bytes(1))),
            ("^concat", encode_npy((2, 1, 1, 5), bytes(10))),
            ("^prelu", encode_npy((1, 1, 1, 4), bytes(4))),
        ]
        for expected_message, content in cases:
            with self.subTest(expected_message):
                self.assert_fails(
                    expected_message, self.write_file("bad.npy", content), *other_paths
                )
        self.assertFalse(self.output_path.exists())

    def test_full_disk(self) -> None:
        self.assert_fails("/dev/full: .*No space left", *map(self.save_tensor, SHAPES), FULL_DEVICE)


if __name__ == "__main__":
    unittest.main()
