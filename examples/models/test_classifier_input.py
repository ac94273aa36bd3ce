import unittest

from harness import DATA, FULL_DEVICE, ExampleTest, encode_png, read_npy


class ClassifierInput(ExampleTest):
    def test_the_tensor_is_the_normalized_center_in_rgb_order(self) -> None:
        center, margin = [200, 100, 50], [0, 255, 255]
        row = [margin] * 50 + [center] * 300 + [margin] * 50
        output = self.directory / "input.npy"
        self.run_example(self.write_file("wide.png", encode_png([row] * 300)), output)
        shape, values = read_npy(output)
        self.assertEqual(shape, (1, 3, 224, 224))
        imagenet = [(0.485, 0.229), (0.456, 0.224), (0.406, 0.225)]
        for channel, (mean, deviation) in enumerate(imagenet):
            (actual,) = set(values[channel * 224 * 224 : (channel + 1) * 224 * 224])
            self.assertAlmostEqual(actual, (center[channel] / 255 - mean) / deviation, delta=1e-6)

    def test_missing_image(self) -> None:
        self.assert_fails("missing.png", self.directory / "missing.png", self.directory / "x.npy")

    def test_full_disk(self) -> None:
        self.assert_fails("cannot be written", DATA / "cat.jpg", FULL_DEVICE)


if __name__ == "__main__":
    unittest.main()
