"""Runs the example that $EXAMPLE names. Uses only the standard library, as Meson does."""

import ast
import os
import struct
import subprocess
import tempfile
import unittest
import zlib
from array import array
from collections.abc import Sequence
from pathlib import Path

DATA = Path(__file__).resolve().parent.parent / "data"
FULL_DEVICE = Path("/dev/full")  # every write fails with ENOSPC
NPY_MAGIC = b"\x93NUMPY\x01\x00"
PNG_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}  # by number of channels

Pixel = Sequence[int]


def encode_png(rows: Sequence[Sequence[Pixel]], bits: int = 8) -> bytes:
    def encode_chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    colour_type = PNG_COLOUR_TYPES[len(rows[0][0])]
    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), bits, colour_type, 0, 0, 0)
    samples = b"".join(
        b"\0" + b"".join(sample.to_bytes(bits // 8, "big") for pixel in row for sample in pixel)
        for row in rows
    )
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(samples), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(encode_chunk, chunks))


def encode_npy(
    shape: tuple[int, ...], data: bytes, descr: str = "|i1", fortran: bool = False
) -> bytes:
    fields = f"{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}"
    header = fields.ljust(117).encode() + b"\n"
    return NPY_MAGIC + struct.pack("<H", len(header)) + header + data


def read_npy(path: Path) -> tuple[tuple[int, ...], list[float]]:
    header, _, data = path.read_bytes()[len(NPY_MAGIC) + 2 :].partition(b"\n")
    fields = ast.literal_eval(header.decode())
    assert not fields["fortran_order"]
    return fields["shape"], list(array({"|i1": "b", "<f4": "f"}[fields["descr"]], data))


class ExampleTest(unittest.TestCase):
    def setUp(self) -> None:
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def write_file(self, name: str, content: bytes) -> Path:
        path = self.directory / name
        path.write_bytes(content)
        return path

    def run_example(self, *args: str | Path) -> str:
        result = self._run(args)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def assert_fails(
        self, expected_message: str, *args: str | Path, stdout: int = subprocess.PIPE
    ) -> None:
        result = self._run(args, stdout)
        self.assertEqual(result.returncode, 1)
        self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        self.assertRegex(result.stderr, expected_message)

    def assert_fails_on_full_stdout(self, *args: str | Path) -> None:
        with FULL_DEVICE.open("wb") as device:
            self.assert_fails("stdout: cannot be written", *args, stdout=device.fileno())

    def _run(
        self, args: Sequence[str | Path], stdout: int = subprocess.PIPE
    ) -> subprocess.CompletedProcess[str]:
        command = [os.environ["EXAMPLE"], *args]
        return subprocess.run(
            command, stdout=stdout, stderr=subprocess.PIPE, text=True, check=False
        )
