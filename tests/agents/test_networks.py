"""The fast paths against plain torch."""

import copy

import numpy as np
import pytest
import torch
from gymnasium import spaces
from torch import nn
from torch.testing import assert_close

from arcadelab.agents import bodies
from arcadelab.agents.bodies import CnnBody, MlpBody, SetBody
from arcadelab.agents.build import build_without_a_game
from arcadelab.agents.kernels.channels import channels_last
from arcadelab.agents.motion import MotionBody
from arcadelab.agents.optimizer import FusedAdam, descend, trained_by
from arcadelab.agents.registry import AGENTS
from arcadelab.agents.task import Task
from arcadelab.agents.updates import gradients_of


@pytest.mark.parametrize("max_norm", [None, 0.05, 1e6])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"eps": 1e-2, "weight_decay": 0.1, "betas": (0.8, 0.9)},
        {"weight_decay": 0.5, "decoupled_weight_decay": True},
        {"amsgrad": True},
    ],
)
def test_fused_adam_matches_adam_with_clipping(max_norm, options):
    ours = nn.Sequential(nn.Conv2d(2, 3, 2), nn.Tanh(), nn.Flatten(), nn.Linear(12, 1))
    ours.unused = nn.Parameter(torch.ones(2))
    plain = copy.deepcopy(ours)
    fused, adam = FusedAdam(ours.parameters(), lr=0.01, **options), torch.optim.Adam(plain.parameters(), **options)
    for step in range(8):
        fused.param_groups[0]["lr"] = adam.param_groups[0]["lr"] = 0.01 / (1 + step)
        inputs = torch.randn(5, 2, 3, 3).to(memory_format=torch.channels_last)
        size = 4.0 ** (step % 3)  # Adam alone would hide a clipping that was the same at every step
        descend(fused, gradients_of(size * ours(inputs).square().mean(), trained_by(fused)), max_norm)
        adam.zero_grad()
        (size * plain(inputs).square().mean()).backward()
        if max_norm is not None:
            nn.utils.clip_grad_norm_(plain.parameters(), max_norm)
        adam.step()
    assert_close(ours.state_dict(), plain.state_dict())
    assert_close(fused.state_dict()["state"], adam.state_dict()["state"])


@pytest.mark.parametrize("by_step", [False, True])
def test_fused_adam_keeps_no_subnormal_moment_and_leaves_other_arithmetic_alone(by_step):
    weight = torch.ones(1, requires_grad=True)
    adam = FusedAdam([weight], betas=(0.1, 0.1))
    for gradient in [1.0] + [0.0] * 40:
        weight.grad = torch.tensor([gradient])
        if by_step:
            adam.step()
        else:
            descend(adam, {weight: weight.grad}, None)
    assert adam.state[weight]["exp_avg"].item() == 0  # 9e-41 otherwise
    assert (torch.tensor(1e-30) * 1e-10).item() > 0


def test_fused_adam_leaves_on_a_flush_that_the_caller_asked_for():
    weight = torch.ones(1, requires_grad=True)
    is_supported = torch.set_flush_denormal(True)
    try:
        descend(FusedAdam([weight]), {weight: torch.ones(1)}, None)
        assert ((torch.tensor(1e-30) * 1e-10).item() == 0) == is_supported
    finally:
        torch.set_flush_denormal(False)


def test_fused_adam_runs_a_step_hook_once_in_a_program_that_also_uses_plain_adam():
    weight = torch.ones(1, requires_grad=True)
    weight.grad = torch.ones(1)
    torch.optim.Adam([weight])
    adam, seen = FusedAdam([weight], lr=0.25), []
    adam.register_step_post_hook(lambda *_: seen.append(weight.item()))
    adam.step()
    assert seen == [pytest.approx(0.75)]


@pytest.mark.parametrize("channels", [1, 3, 4, 12])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_channels_last_keeps_every_pixel(channels, dtype):
    images = torch.randint(256, (4, channels, 15, 17), dtype=torch.uint8)
    for batch in (images, images[::2], images[:0], images.float()):
        converted = channels_last(batch, dtype)
        assert converted.dtype == dtype
        assert torch.equal(converted.float(), batch.float())
        assert converted.is_contiguous(memory_format=torch.channels_last)


def plain_cnn(network, channels):
    """For images of 44x52."""
    if network == "small-cnn":
        convolutions, maps = [nn.Conv2d(channels, 16, 8, 4), nn.Conv2d(16, 32, 4, 2)], (32, 4, 5)
    else:
        convolutions = [nn.Conv2d(channels, 32, 8, 4), nn.Conv2d(32, 64, 4, 2), nn.Conv2d(64, 64, 3, 1)]
        maps = (64, 2, 3)
    layers = [layer for convolution in convolutions for layer in (convolution, nn.ReLU())]
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(torch.Size(maps).numel(), 16), nn.LayerNorm(16), nn.Tanh())


@pytest.mark.parametrize(("network", "channels"), [("small-cnn", 4), ("small-cnn", 3), ("nature-cnn", 4)])
@pytest.mark.parametrize(("bfloat16", "tolerance"), [(False, 1e-4), (True, 0.15)])
def test_the_cnn_matches_a_plain_float32_network(network, channels, bfloat16, tolerance, monkeypatch):
    monkeypatch.setattr(bodies, "has_native_bfloat16", lambda device: True)  # torch emulates it elsewhere
    space = spaces.Box(0, 255, (channels, 44, 52), "uint8")
    body = CnnBody(space, network, net_arch=[16], layer_norm=True, activation="tanh", bfloat16=bfloat16)
    plain = plain_cnn(network, channels)
    with torch.no_grad():
        for theirs, ours in zip(
            plain.parameters(), [*body.convolutions.parameters(), *body.dense.parameters()], strict=True
        ):
            theirs.copy_(ours)
        # The body flattens its maps with the channels last.
        plain[-3].weight.copy_(body.dense[0].weight.view(16, -1, plain[-6].out_channels).transpose(1, 2).flatten(1))
    images, direction = torch.randint(256, (6, *space.shape), dtype=torch.uint8), torch.randn(6, 16)
    features, expected = body(images), plain(images / 255)
    ((features + expected) * direction).sum().backward()
    assert features.dtype == torch.float32
    assert (features - expected).norm() < tolerance / 5 * expected.norm()
    assert (body.convolutions[0].weight.grad - plain[0].weight.grad).norm() < tolerance * plain[0].weight.grad.norm()
    assert torch.equal(features, features.bfloat16().float()) == bfloat16


def test_hardware_without_bfloat16_computes_in_float32(monkeypatch):
    monkeypatch.setattr(bodies, "has_native_bfloat16", lambda device: False)
    body, inputs = MlpBody(spaces.Box(-1, 1, (3,)), net_arch=[8], bfloat16=True), torch.randn(4, 3)
    assert torch.equal(body(inputs), nn.functional.linear(inputs, *body.dense[0].parameters()).relu())


def test_the_mlp_scales_raw_inputs_of_any_type():
    body = MlpBody(spaces.Box(0, 9, (2,)), scale=[0.5, 2.0], net_arch=[])
    for dtype in (torch.uint8, torch.int64, torch.float64):
        assert_close(body(torch.tensor([[3, 4]], dtype=dtype)), torch.tensor([[1.5, 8.0]]))


def set_body(nearest, **options):
    """For 2 numbers, then 4 objects of 3 numbers, then 1 number."""
    return SetBody(spaces.Box(-9, 9, (15,)), {"start": 2, "count": 4, "width": 3}, [1], nearest, **options)


@pytest.mark.parametrize(
    ("nearest", "order", "same"), [(1, [0, 3, 1, 2], True), (1, [1, 0, 2, 3], False), (0, [3, 2, 1, 0], True)]
)
def test_the_set_encoder_ignores_the_order_of_far_objects_only(nearest, order, same):
    body, observations = set_body(nearest), torch.randn(5, 15)
    shuffled = observations.clone()
    shuffled[:, 2:14] = observations[:, 2:14].reshape(5, 4, 3)[:, order].flatten(1)
    assert torch.allclose(body(shuffled), body(observations), atol=1e-5) == same


def test_the_set_encoder_matches_a_loop_over_objects():
    body, observations = set_body(1, scale=[2.0] * 15, net_arch=[]), torch.randn(5, 15)
    scaled, encode = 2 * observations, nn.Sequential(body.first, nn.ReLU(), body.second, nn.ReLU())
    pooled = sum(encode(scaled[:, [start, start + 1, start + 2, 1]]) for start in (2, 5, 8, 11))
    assert_close(body(observations), torch.cat([pooled, scaled[:, :5], scaled[:, 14:]], dim=1))


@pytest.mark.parametrize("channels_per_frame", [1, 3])
def test_the_motion_body_sees_change_stillness_and_brightness_at_their_gains(channels_per_frame):
    space = spaces.Box(0, 255, (2 * channels_per_frame, 20, 24), np.uint8)
    body, images = MotionBody(space, channels_per_frame, layer_norm=True), torch.randint(256, (3, *space.shape))
    frames = images.unflatten(1, (2, -1)) / 255
    still = frames.mean(dim=1, keepdim=True)
    brightness = nn.functional.avg_pool2d(still[:, 0], 4).repeat_interleave(4, 2).repeat_interleave(4, 3)[:, None]
    maps = (12 * (frames - still) + 2 * (still - brightness) + 0.2 * brightness).flatten(1, 2)
    for layer in body.convolutions:
        maps = layer(maps).relu()
    expected = body.dense(body.norm(maps.permute(0, 2, 3, 1).flatten(1) @ body.weight + body.bias).relu())
    direction = torch.randn_like(expected)
    expected_slopes = torch.autograd.grad(expected, list(body.parameters()), direction)
    for kind in (torch.uint8, torch.float32):  # only the first goes through our kernels
        features = body(images.to(kind))
        assert_close(features, expected, atol=1e-4, rtol=1e-4)
        slopes = torch.autograd.grad(features, list(body.parameters()), direction)
        assert_close(slopes, expected_slopes, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("agent", ["dqn", "rainbow", "qrdqn", "pqn", "ppo", "a2c", "recurrent-ppo"])
def test_weight_decay_shrinks_a_weight_with_no_gradient_by_its_share_of_the_rate(agent):
    task = Task(spaces.Box(-1, 1, (3,)), spaces.Discrete(2))
    adam = {"use_rms_prop": False} if agent == "a2c" else {}
    settings = AGENTS[agent].settings(learning_rate=0.2, weight_decay=0.5, **AGENTS[agent].switches, **adam)
    optimizer = build_without_a_game(settings.with_network_chosen(task), task).policy.optimizer
    weight = trained_by(optimizer)[0]
    before = weight.detach().clone()
    descend(optimizer, {weight: torch.zeros_like(weight)}, None)
    assert_close(weight.detach(), 0.9 * before)


@pytest.mark.parametrize("own", [{"optimizer_class": "torch.optim:RMSprop"}, {"optimizer_kwargs": {"eps": 1e-6}}])
def test_weight_decay_yields_to_the_users_own_optimizer(own):
    task = Task(spaces.Box(-1, 1, (3,)), spaces.Discrete(2))
    settings = AGENTS["ppo"].settings(weight_decay=0.5, kwargs={"policy_kwargs": own})
    assert "weight_decay" in settings.ignored()  # so a study that sets it is refused
    optimizer = build_without_a_game(settings.with_network_chosen(task), task).policy.optimizer
    assert optimizer.param_groups[0]["weight_decay"] == 0
