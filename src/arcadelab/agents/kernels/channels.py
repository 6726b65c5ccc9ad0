"""Images with their channels last, which is the layout that torch convolves fastest."""

import numpy as np
import torch
from numba import njit
from torch import Tensor


@njit(cache=True)
def _pack_four_planes(planes: np.ndarray) -> np.ndarray:
    packed = np.empty((len(planes), planes.shape[2]), np.uint32)
    for image in range(len(planes)):
        first, second, third, fourth = planes[image]
        for pixel in range(len(first)):
            packed[image, pixel] = first[pixel] | second[pixel] << 8 | third[pixel] << 16 | fourth[pixel] << 24
    return packed


@njit(cache=True)
def _pack_four_bfloat16_planes(planes: np.ndarray) -> np.ndarray:
    packed = np.empty((len(planes), planes.shape[2]), np.uint64)
    for image in range(len(planes)):
        first, second, third, fourth = planes[image]
        for pixel in range(len(first)):
            low = _bfloat16_bits(first[pixel]) | _bfloat16_bits(second[pixel]) << 16
            packed[image, pixel] = low | _bfloat16_bits(third[pixel]) << 32 | _bfloat16_bits(fourth[pixel]) << 48
    return packed


@njit(cache=True)
def _bfloat16_bits(level: int) -> np.int64:
    """bfloat16 is the upper half of float32, and holds every byte exactly."""
    return np.int64(np.float32(level).view(np.uint32) >> 16)


def channels_last(images: Tensor, dtype: torch.dtype) -> Tensor:
    """Four uint8 planes packed into one integer per pixel are channels-last, far sooner than torch transposes them."""
    count, channels, height, width = images.shape
    if channels == 4 and images.is_cpu and images.dtype == torch.uint8 and images.is_contiguous():
        planes = images.numpy().reshape(count, channels, height * width)
        if dtype == torch.bfloat16:
            images = torch.from_numpy(_pack_four_bfloat16_planes(planes)).view(dtype)
        else:
            images = torch.from_numpy(_pack_four_planes(planes)).view(torch.uint8)
        images = images.view(count, height, width, channels).permute(0, 3, 1, 2)
    return images.to(dtype, memory_format=torch.channels_last)
