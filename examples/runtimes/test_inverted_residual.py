import unittest
from pathlib import Path

from harness import ExampleTest

BLOCK = Path(__file__).with_name("inverted_residual.txt")


class InvertedResidualTest(ExampleTest):
    def test_output_equals_litert(self) -> None:
        self.assertEqual(self.run_example(BLOCK), "all 512 codes equal LiteRT's\n")

    def test_one_wrong_code_is_reported(self) -> None:
        text, last_code = BLOCK.read_bytes().rsplit(maxsplit=1)
        changed = self.write_file("changed.txt", b"%s %d\n" % (text, int(last_code) ^ 1))
        self.assert_fails("code 511 differs", changed)

    def test_bad_files_are_reported(self) -> None:
        self.assert_fails("incomplete", self.write_file("short.txt", BLOCK.read_bytes()[:500]))
        self.assert_fails('expected "input"', self.write_file("other.txt", b"#\nweights\n"))
        self.assert_fails("cannot be read", self.directory / "missing.txt")


if __name__ == "__main__":
    unittest.main()
