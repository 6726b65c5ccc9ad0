"""The CNNs' kernels against torch's convolutions and products."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn
from torch.testing import assert_close

from arcadelab.agents.kernels import convolutions, sparse_layer
from arcadelab.agents.kernels.nonzero import find_nonzero
from arcadelab.agents.task import CONVOLUTIONS

SMALL = CONVOLUTIONS["small-cnn"]


def layers_of(channels, shapes=SMALL):
    torch.manual_seed(0)
    inputs = [channels, *(filters for filters, _, _ in shapes)]
    return nn.ModuleList(nn.Conv2d(count, *shape) for count, shape in zip(inputs, shapes, strict=False))


def encode(images, layers):
    weights = [layers[0].weight / 255, *(layer.weight for layer in layers[1:])]
    return convolutions.encode(images, weights, [each.bias for each in layers], [each.stride[0] for each in layers])


def check_against_torch(images, shapes=SMALL):
    layers, maps = layers_of(images.shape[1], shapes), images / 255
    for layer in layers:
        maps = layer(maps).relu()
    expected = maps.permute(0, 2, 3, 1).flatten(1)
    features, direction = encode(images, layers), torch.randn_like(expected)
    assert_close(features, expected)
    slopes = (torch.autograd.grad(each, list(layers.parameters()), direction) for each in (features, expected))
    assert_close(*slopes, atol=1e-4, rtol=1e-4)
    with torch.no_grad():
        assert torch.equal(encode(images, layers), features)


def noise(*shape):
    return torch.randint(256, shape, dtype=torch.uint8, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("shape", [(1, 1, 20, 20), (3, 4, 84, 84), (5, 4, 42, 42), (2, 3, 23, 61), (2, 12, 50, 27)])
def test_features_and_gradients_match(shape):
    check_against_torch(noise(*shape))


@pytest.mark.parametrize("shapes", [*CONVOLUTIONS.values(), ((48, 4, 4), (16, 3, 1))])
def test_every_network_matches(shapes):
    check_against_torch(noise(2, 3, 41, 50), shapes)


def test_images_may_be_views():
    check_against_torch(noise(6, 30, 28, 3).permute(0, 3, 1, 2)[::2])
    check_against_torch(noise(801)[1:].view(1, 2, 20, 20))


@pytest.mark.slow
def test_the_tiles_of_the_other_instruction_set_match_too(tmp_path):
    script = f"""
import runpy, torch
other = "AVX2" if torch.backends.cpu.get_cpu_capability() == "AVX512" else "AVX512"
torch.backends.cpu.get_cpu_capability = lambda: other
tests = runpy.run_path({__file__!r})
tests["check_against_torch"](tests["noise"](3, 4, 42, 50), ((48, 4, 4), (32, 3, 1)))
"""
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True)


def test_an_images_features_do_not_depend_on_its_batch():
    layers, images = layers_of(4), noise(7, 4, 52, 52)
    assert torch.equal(encode(images, layers)[5:], encode(images[5:], layers))


def test_a_diverged_weight_shows_in_the_features():
    layers = layers_of(1)
    layers[0].weight.data[3, 0, 0, 0] = torch.nan
    assert encode(noise(1, 1, 20, 20), layers).isnan().all()


def test_images_with_other_channels_are_refused():
    with pytest.raises(RuntimeError):
        encode(noise(1, 8, 20, 20), layers_of(4))


def test_images_smaller_than_the_filters_are_refused():
    with pytest.raises(ValueError, match="too small"):
        encode(noise(1, 1, 8, 200), layers_of(1, CONVOLUTIONS["nature-cnn"]))


def test_every_pattern_of_nonzero_values_is_found():
    values = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32).ravel()
    values[values > 0] = np.resize([-2, np.nan, 1e-30], 1024)
    places = np.empty(len(values), np.uint32)
    count = find_nonzero(values, 16, len(values) - 16, places)
    assert places[:count].tolist() == np.flatnonzero(values[16:]).tolist()


@pytest.mark.parametrize(("inputs", "outputs", "shift"), [(16, 16, 0), (560, 80, -1), (272, 256, 9), (32, 64, -9)])
def test_the_sparse_layer_matches_behind_a_relu(inputs, outputs, shift):
    before, weight = (torch.randn(5, inputs) + shift).requires_grad_(), torch.randn(inputs, outputs, requires_grad=True)
    ours, expected = sparse_layer.product(before.relu(), weight), before.relu() @ weight
    assert_close(ours, expected, atol=1e-3, rtol=1e-4)
    direction = torch.randn_like(expected)
    slopes = (torch.autograd.grad(each, (before, weight), direction) for each in (ours, expected))
    assert_close(*slopes, atol=1e-4, rtol=1e-4)
