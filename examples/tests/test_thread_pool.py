import unittest

from harness import ExampleTest


class ThreadPool(ExampleTest):
    def test_parallel_result_equals_serial_result(self) -> None:
        self.assertIn("are equal", self.run_example())

    def test_full_disk(self) -> None:
        self.assert_fails_on_full_stdout()


if __name__ == "__main__":
    unittest.main()
