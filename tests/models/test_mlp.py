"""The default behavior model's training in NumPy, against torch's own gradients and optimizer."""

from types import SimpleNamespace

import numpy as np
import torch
from torch.nn import functional

from herdline.domain.progress import silent
from herdline.models.families.behavior import mlp


def forgiving_loss(arrays, features, truth):
    weights, biases = arrays[:3], arrays[3:]
    hidden = (features @ weights[0] + biases[0]).relu()
    logits = ((hidden @ weights[1] + biases[1]).relu() @ weights[2] + biases[2]).flatten(0, 1)
    truth = truth.repeat(len(weights[0]))
    misses = functional.cross_entropy(logits, truth, reduction="none")
    weight = (-misses.detach()).exp() + 0.03
    for label in truth.unique():
        weight[truth == label] /= (2 * weight[truth == label].mean()).clamp(max=1)
    return (misses * weight).mean()


def test_it_learns_the_weights_that_torch_would(monkeypatch):
    random, steps = np.random.default_rng(0), 60
    features = random.standard_normal((50, 6), np.float32)
    truth = np.digitize(features[:, 0] + features[:, 1], [-1.5, 0.5])
    layers = mlp.Layers.untrained(2, [6, 8, 8, 4], random)
    theirs = [torch.tensor(array, requires_grad=True) for array in layers.weights + layers.biases]
    optimizer = torch.optim.AdamW(theirs, weight_decay=1e-2)
    for step in range(1, steps + 1):
        share, momentum = mlp._one_cycle(step / steps)
        optimizer.param_groups[0].update(lr=0.02 * share, betas=(momentum, 0.999))
        optimizer.zero_grad()
        forgiving_loss(theirs, torch.tensor(features), torch.tensor(truth)).backward()
        optimizer.step()

    monkeypatch.setattr(mlp, "_STEPS_MIN", steps)
    job = SimpleNamespace(
        start=None, hyper={"epochs": 1, "members": 2, "learning_rate": 0.02}, progress=silent
    )
    mlp._train(layers, features, truth, np.zeros((1, 6), np.float32), job, random)
    for ours, expected in zip(layers.weights + layers.biases, theirs, strict=True):
        np.testing.assert_allclose(ours, expected.detach().numpy(), atol=2e-3)
