"""Runs the starter model in PyTorch on what `shapeseek.sample` gives, and compares the two descriptors.

    python3 descriptor.py SHAPE...

It needs the packages torch and safetensors.
"""

import configparser
import sys

import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor

import shapeseek

MOST_ERROR = 1e-4

model = shapeseek.Model("starter", precision="f32")
weights = safetensors.torch.load(shapeseek.data_file("starter.safetensors"))
settings = configparser.ConfigParser()
settings.read_string(model.info().settings)


def linear(name: str, x: Tensor) -> Tensor:
    return F.linear(x, weights[f"{name}.weight"], weights[f"{name}.bias"])


def layer_norm(name: str, x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], weights[f"{name}.weight"], weights[f"{name}.bias"])


def batch_norm(name: str, x: Tensor) -> Tensor:
    mean, variance = weights[f"{name}.running_mean"], weights[f"{name}.running_var"]
    return F.batch_norm(x, mean, variance, weights[f"{name}.weight"], weights[f"{name}.bias"])


def convolve(name: str, x: Tensor, stride: int = 1) -> Tensor:
    kernel = weights[f"{name}.0.weight"]
    return batch_norm(f"{name}.1", F.conv2d(x, kernel, None, stride, kernel.shape[-1] // 2)).relu()


def attend(name: str, queries: Tensor, tokens: Tensor) -> Tensor:
    q, k, v = (
        linear(f"{name}.{role}", x).unflatten(1, (settings.getint("aggregate", "heads"), -1)).transpose(0, 1)
        for role, x in (("query", queries), ("key", tokens), ("value", tokens))
    )
    return F.scaled_dot_product_attention(q, k, v).transpose(0, 1).flatten(1)


def point_feature(x: Tensor) -> Tensor:
    """[points, 3] to [1, width]. Each layer takes the greatest over a point's nearest neighbours."""
    layers = []
    for layer in range(len(settings["points"]["widths"].split())):
        distances = (x[:, None] - x).square().sum(2)
        near = x[distances.topk(settings.getint("points", "neighbours"), largest=False).indices]
        edges = torch.cat([x[:, None].expand_as(near), near - x[:, None]], 2).permute(2, 0, 1)[None]
        layers.append(convolve(f"point_net.layers.{layer}", edges).amax(3, keepdim=True))
        x = layers[-1][0, :, :, 0].T
    return convolve("point_net.merge", torch.cat(layers, 1)).amax((2, 3))


def view_maps(views: Tensor) -> Tensor:
    """[views, height, width] bytes to [views, cells, channels]. A layer that widens halves the sides."""
    x = views[:, None] / 255
    for layer, width in enumerate(map(int, settings["views"]["widths"].split())):
        x = convolve(f"view_net.{layer}", x, stride=1 if width == x.shape[1] else 2)
    return x.flatten(2).transpose(1, 2)


def encode(name: str, features: Tensor) -> Tensor:
    """One transformer layer over a class token and the features."""
    z = torch.cat([weights[f"{name}.class_token"][0], linear(f"{name}.embed", features)])
    z = z + weights[f"{name}.positions"][0]
    normed = layer_norm(f"{name}.norm1", z)
    z = z + linear(f"{name}.attention.output", attend(f"{name}.attention", normed, normed))
    z = z + linear(f"{name}.mlp.2", F.gelu(linear(f"{name}.mlp.0", layer_norm(f"{name}.norm2", z))))
    return layer_norm(f"{name}.norm3", z)


def describe(sample: shapeseek.Sample) -> Tensor:
    point, maps = point_feature(torch.from_numpy(sample.points)), view_maps(torch.from_numpy(sample.views))
    levels = [encode("imam.0", maps.mean(0)), encode("imam.1", maps.mean(1))]
    features = [tokens[:1] for tokens in levels]
    for level, tokens in enumerate(levels):
        query = linear(f"cmam.{level}.align", point)
        features.append(query + attend(f"cmam.{level}.attention", query, torch.cat([query, tokens])))
    learned = F.normalize(batch_norm("descriptor_norm", linear("descriptor", torch.cat(features, 1))))[0]
    fingerprint = torch.from_numpy(sample.fingerprint)
    return torch.cat([learned * (1 - fingerprint.square().sum()).sqrt(), fingerprint])


def main(paths: list[str]) -> int:
    errors = []
    for path in paths:
        errors.append(float(torch.dist(describe(model.sample(path)), torch.from_numpy(model.embed(path)))))
        print(f"{errors[-1]:.1e} apart: {path}")
    return int(max(errors) > MOST_ERROR)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("usage: descriptor.py SHAPE...")
    sys.exit(main(sys.argv[1:]))
