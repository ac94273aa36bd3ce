"""From a camera frame to a model's input, and from its logits to a mask."""

from functools import partial

from ..workload import WorkloadSet
from . import _warp
from ._argmax import make_mask
from ._warp import make_crops, make_warp
from ._yuv import make_nv12_to_chw, make_yuv_to_rgb

HD, FULL_HD = (720, 1280), (1080, 1920)

SET = WorkloadSet(
    workloads={
        "yuv/nv12-240p": partial(make_yuv_to_rgb, "NV12", 240),
        "yuv/nv12-1080p": partial(make_yuv_to_rgb, "NV12", 1080),
        "yuv/nv12-4k": partial(make_yuv_to_rgb, "NV12", 2160),
        "yuv/nv21-720p": partial(make_yuv_to_rgb, "NV21", 720),
        "yuv/i420-720p": partial(make_yuv_to_rgb, "I420", 720),
        "yuv/yuyv-720p": partial(make_yuv_to_rgb, "YUYV", 720),
        "yuv/nv12-chw-480p": partial(make_nv12_to_chw, 480, None),
        "yuv/nv12-1080p-chw-224": partial(make_nv12_to_chw, 1080, 224),
        "yuv/nv12-1080p-chw-640": partial(make_nv12_to_chw, 1080, 640),
        "warp/face-112": partial(make_warp, (250, 250), (112, 112), 0.7),
        "warp/720p-256": partial(make_warp, HD, (256, 256), 0.5),
        "warp/rotate-1080p": partial(make_warp, FULL_HD, FULL_HD, 1),
        "warp/grey-480p": partial(make_warp, (480, 640), (480, 640), 1, channels=1),
        "warp/f32-256": partial(make_warp, (480, 640), (256, 256), 0.8, dtype="f4"),
        "warp/perspective": partial(make_warp, FULL_HD, HD, 0.8, is_perspective=True),
        "crops/faces": partial(make_crops, HD, (112, 112), 16),
        "crops/people": partial(make_crops, FULL_HD, (256, 128), 8),
        "crops/small": partial(make_crops, (480, 640), (24, 24), 100),
        "crops/whole-pixels": partial(make_crops, FULL_HD, (224, 224), 8, has_whole_pixels=True),
        "crops/f32": partial(make_crops, (480, 640), (64, 64), 16, dtype="f4"),
        "mask/21-chw-8x": partial(make_mask, 21, 65, 8, True),
        "mask/21-hwc-8x": partial(make_mask, 21, 65, 8, False),
        "mask/150-chw-4x": partial(make_mask, 150, 64, 4, True),
        "mask/2-chw-4x": partial(make_mask, 2, 128, 4, True),
        "mask/19-chw": partial(make_mask, 19, 256, 1, True),
        "mask/19-hwc": partial(make_mask, 19, 256, 1, False),
    },
    peers=["opencv", "pillow", "pytorch", "ort"],
    target_ratio=3.0,
    min_ratio=1.0,
    cpp_preamble=_warp.CPP_PREAMBLE,
)
