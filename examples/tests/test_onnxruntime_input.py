import unittest

from harness import DATA, ExampleTest, encode_png


class OnnxRuntimeInput(ExampleTest):
    def test_the_model_receives_the_normalized_centre(self) -> None:
        centre, margin = [200, 100, 50], [0, 255, 255]
        image = self.write_file(
            "wide.png", encode_png([[margin] * 50 + [centre] * 300 + [margin] * 50] * 300)
        )
        means = self.run_example(DATA / "channel_means.onnx", image).split()
        imagenet = [(0.485, 0.229), (0.456, 0.224), (0.406, 0.225)]
        for actual, code, (mean, deviation) in zip(means, centre, imagenet, strict=True):
            self.assertAlmostEqual(float(actual), (code / 255 - mean) / deviation, delta=1e-3)

    def test_missing_model(self) -> None:
        self.assert_fails("missing.onnx", self.directory / "missing.onnx", DATA / "cat.jpg")

    def test_full_disk(self) -> None:
        self.assert_fails_on_full_stdout(DATA / "channel_means.onnx", DATA / "cat.jpg")


if __name__ == "__main__":
    unittest.main()
