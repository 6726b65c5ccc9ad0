"""The kernels of small-cnn against torch's convolutions."""

import os
import subprocess
import sys

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from arcadelab.agents.kernels import small_cnn


def check_against_torch(images):
    torch.manual_seed(0)
    first, second = nn.Conv2d(images.shape[1], 16, 8, 4), nn.Conv2d(16, 32, 4, 2)
    parameters = [*first.parameters(), *second.parameters()]
    expected = second(first(images / 255).relu()).relu().permute(0, 2, 3, 1).flatten(1)
    features, direction = small_cnn.encode(images, first, second), torch.randn_like(expected)
    assert_close(features, expected)
    slopes = (torch.autograd.grad(each, parameters, direction) for each in (features, expected))
    assert_close(*slopes, atol=1e-4, rtol=1e-4)
    with torch.no_grad():
        assert torch.equal(small_cnn.encode(images, first, second), features)


def noise(*shape):
    return torch.randint(256, shape, dtype=torch.uint8, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("shape", [(1, 1, 20, 20), (3, 4, 84, 84), (5, 4, 42, 42), (2, 3, 23, 61), (2, 12, 50, 27)])
def test_features_and_gradients_match(shape):
    check_against_torch(noise(*shape))


def test_images_may_be_views():
    check_against_torch(noise(6, 30, 28, 3).permute(0, 3, 1, 2)[::2])


@pytest.mark.slow
def test_the_tiles_of_avx2_match_too(tmp_path):
    script = f"import runpy; t = runpy.run_path({__file__!r}); t['check_against_torch'](t['noise'](3, 4, 42, 50))"
    narrow = {"ATEN_CPU_CAPABILITY": "default", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=os.environ | narrow, check=True)


def test_an_images_features_do_not_depend_on_its_batch():
    layers, images = (nn.Conv2d(4, 16, 8, 4), nn.Conv2d(16, 32, 4, 2)), noise(7, 4, 52, 52)
    assert torch.equal(small_cnn.encode(images, *layers)[5:], small_cnn.encode(images[5:], *layers))


def test_a_diverged_weight_shows_in_the_features():
    first, second = nn.Conv2d(1, 16, 8, 4), nn.Conv2d(16, 32, 4, 2)
    first.weight.data[3, 0, 0, 0] = torch.nan
    assert small_cnn.encode(noise(1, 1, 20, 20), first, second).isnan().all()


def test_images_with_other_channels_are_refused():
    with pytest.raises(RuntimeError):
        small_cnn.encode(noise(1, 8, 20, 20), nn.Conv2d(4, 16, 8, 4), nn.Conv2d(16, 32, 4, 2))
