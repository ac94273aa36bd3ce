import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).with_name("check_includes.py")


def check_headers(headers: dict[str, str]) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as temporary_directory:
        library_directory = Path(temporary_directory, "tensorops")
        for name, content in headers.items():
            (library_directory / name).parent.mkdir(parents=True, exist_ok=True)
            (library_directory / name).write_text(content)
        command = [sys.executable, str(SCRIPT), str(library_directory)]
        return subprocess.run(command, capture_output=True, text=True, check=False)


class CheckIncludes(unittest.TestCase):
    def assert_fails(self, expected_message: str, headers: dict[str, str]) -> None:
        result = check_headers(headers)
        self.assertEqual(result.returncode, 1)
        self.assertIn(expected_message, result.stderr)

    def test_same_lower_and_external_includes_pass(self) -> None:
        headers = {
            "ops.hpp": "#include <tensorops/interop/std.hpp>",
            "kernels/copy/a.hpp": "#include <tensorops/kernels/b.hpp>\n#include <vector>",
            "simd/c.hpp": '#include <tensorops/base/d.hpp>\n#include "tensorops needs xsimd"',
        }
        result = check_headers(headers)
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_higher_layer_fails_in_every_spelling(self) -> None:
        for name in "<tensorops/kernels/b.hpp>", '"tensorops/kernels/b.hpp"', '"../kernels/b.hpp"':
            with self.subTest(name):
                self.assert_fails(
                    "a.hpp:2: layer 'simd' must not include kernels/b.hpp",
                    {"simd/a.hpp": f"#pragma once\n#  include {name}", "kernels/b.hpp": ""},
                )

    def test_top_level_header_is_above_every_layer(self) -> None:
        headers = {"interop/a.hpp": "#include <tensorops/ops.hpp>"}
        self.assert_fails("layer 'interop' must not include ops.hpp", headers)

    def test_unknown_directory_fails(self) -> None:
        self.assert_fails("directory 'core' is not in LAYERS", {"core/a.hpp": ""})

    def test_missing_library_fails(self) -> None:
        self.assert_fails("contains no headers", {})


if __name__ == "__main__":
    unittest.main()
