"""Downloads each model's preprocessing from huggingface.co, and requires equal tensors."""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import timm
import torch
import transformers
from PIL import Image
from race import environments, native
from race.engines import tensorops
from race.graph import Array

EXAMPLES = environments.PROJECT / "examples"
TIMM_MODEL = "timm/resnet18.a1_in1k"
CPP_FUNCTIONS = {
    "microsoft/resnet-50": "make_resnet50_input",
    "google/vit-base-patch16-224": "make_vit_input",
    "facebook/dinov2-small": "make_resnet50_input",
    "facebook/detr-resnet-50": "make_detr_input",
    TIMM_MODEL: "make_resnet18_input",
}
Preprocess = Callable[[Image.Image], torch.Tensor]


def generate_images() -> Iterator[Image.Image]:
    """A photograph and random crops of it, and noise from 1 pixel to 4K."""
    rng = np.random.default_rng(1)
    photograph = Image.open(EXAMPLES / "data" / "cat.jpg").convert("RGB")
    yield photograph
    yield photograph.transpose(Image.Transpose.ROTATE_90)
    for _ in range(20):
        left, top, right, bottom = rng.uniform(0, 0.35, 4) * np.tile(photograph.size, 2)
        yield photograph.crop((left, top, photograph.width - right, photograph.height - bottom))
    sizes = [(1, 1), (3, 40), (224, 224), (750, 1333), (1080, 1920), (2160, 3840)]
    for size in sizes + rng.integers(50, 1500, (12, 2)).tolist():
        yield Image.fromarray(rng.integers(0, 256, (*size, 3), np.uint8))


def load_transformers_preprocess(name: str) -> Preprocess:
    processor = transformers.AutoImageProcessor.from_pretrained(name)

    def preprocess(image: Image.Image) -> torch.Tensor:
        # Without this, an image with 1 or 3 rows is taken for channel-first.
        pixels = torch.from_numpy(np.array(image)).permute(2, 0, 1)
        batch = processor(pixels, input_data_format="channels_first", return_tensors="pt")
        return torch.as_tensor(batch["pixel_values"][0])

    return preprocess


def write_statement(function: str, rgb: Array, output: Array) -> tuple[str, list[int]]:
    arguments = tensorops.ArgumentList()
    call = f"models::{function}({arguments.add_view(rgb)})"
    return f"to::assign({arguments.add_view(output, '')}, {call});", arguments.values


def compute_input(function: str, image: Image.Image, shape: torch.Size) -> torch.Tensor:
    rgb, output = np.array(image), np.zeros(shape, "f4")
    tensorops.bind_statement(*write_statement(function, rgb, output))()
    return torch.from_numpy(output)


def report(name: str, subject: str, pairs: list[tuple[torch.Tensor, torch.Tensor]]) -> bool:
    differences = sum(int((actual != expected).sum()) for actual, expected in pairs)
    total = sum(expected.numel() for _, expected in pairs)
    status = "FAILED" if differences else "ok"
    print(f"{status:7}{name:30}{subject:7}{differences} of {total} values differ")
    return differences == 0


def main() -> None:
    rgb, output = np.zeros((1, 1, 3), "u1"), np.zeros((3, 1, 1), "f4")
    tensorops.compile_statements(
        [write_statement(function, rgb, output)[0] for function in CPP_FUNCTIONS.values()],
        [native.get_isa_flag(), "-O1"],
        (EXAMPLES / "models" / "model_inputs.hpp").read_text().replace("#pragma once", ""),
    )
    classifier = timm.create_model(f"hf-hub:{TIMM_MODEL}", pretrained=True).eval()
    timm_preprocess = timm.data.create_transform(**timm.data.resolve_model_data_config(classifier))
    images = list(generate_images())
    print(f"transformers {transformers.__version__}, timm {timm.__version__}, {len(images)} images")
    passed = []
    for name, function in CPP_FUNCTIONS.items():
        preprocess = timm_preprocess if name == TIMM_MODEL else load_transformers_preprocess(name)
        expected_inputs = map(preprocess, images)
        pairs = [
            (compute_input(function, image, expected.shape), expected)
            for image, expected in zip(images, expected_inputs, strict=True)
        ]
        passed.append(report(name, "input", pairs))
        if name == TIMM_MODEL:
            with torch.no_grad():
                logits = [(classifier(a[None]), classifier(b[None])) for a, b in pairs]
            passed.append(report(name, "logits", logits))
    if not all(passed):
        sys.exit("a tensor differs")


if __name__ == "__main__":
    main()
