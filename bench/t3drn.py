"""T3DRN in plain PyTorch: the definition that the C code must agree with, and its baseline.

Images are [batch, 3, height, width]. Safe training is a schedule around the step, and is not here.
"""

from __future__ import annotations

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from scapvnet import Attention


class EncoderLayer(nn.Module):
    def __init__(self, width: int, heads: int, post_norm: bool) -> None:
        super().__init__()
        self.post_norm = post_norm
        self.norm1, self.norm2 = nn.LayerNorm(width, 1e-6), nn.LayerNorm(width, 1e-6)
        self.attention = Attention(width, heads)
        activation = nn.ReLU() if post_norm else nn.GELU()
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), activation, nn.Linear(4 * width, width))

    def forward(self, x: Tensor) -> Tensor:
        if self.post_norm:  # eq. 1
            x = self.norm1(self.attention(x, x) + x)
            return self.norm2(self.mlp(x) + x)
        normed = self.norm1(x)
        x = x + self.attention(normed, normed)
        return x + self.mlp(self.norm2(x))


def sinusoids(rows: int, width: int) -> Tensor:
    angles = torch.arange(rows)[:, None] * 10000.0 ** -(torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], 2).flatten(1)


class ViT(nn.Module):
    """With `post_norm`, sinusoids enter at the bottom of each of three blocks."""

    def __init__(
        self,
        width: int,
        heads: int,
        depth: int = 12,
        patch: int = 16,
        side: int = 224,
        post_norm: bool = False,
    ) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, width, patch, patch)
        self.class_token = nn.Parameter(0.02 * torch.randn(1, 1, width))
        tokens = (side // patch) ** 2 + 1
        self.positions = None if post_norm else nn.Parameter(0.02 * torch.randn(1, tokens, width))
        self.layers = nn.ModuleList(EncoderLayer(width, heads, post_norm) for _ in range(depth))
        self.norm = nn.Identity() if post_norm else nn.LayerNorm(width, 1e-6)
        self.block_starts = [block * depth // 3 for block in range(3)] if post_norm else []

    def forward(self, images: Tensor, perturbed: int = 0, at_layer: int = -1, alpha: float = 0.0) -> Tensor:
        """Tokens of every image, then of a perturbed copy of each of the last `perturbed` images."""
        x = self.patches(images).flatten(2).transpose(1, 2)
        x = torch.cat([self.class_token.expand(x.shape[0], -1, -1), x], 1)
        if self.positions is not None:
            x = x + self.positions
        for index, layer in enumerate(self.layers):
            if index == at_layer:
                clean = x[-perturbed:]
                x = torch.cat([x, clean + alpha * (clean.flip(0) - clean).detach()])
            x = layer(x + sinusoids(*x.shape[1:]) if index in self.block_starts else x)
        return self.norm(x)


class SVAM(nn.Module):
    """A learned embedding of the view's index queries that view's tokens (eq. 4); class token only."""

    def __init__(self, width: int, heads: int, views: int) -> None:
        super().__init__()
        self.dictionary = nn.Embedding(views, width)
        self.attention = Attention(width, heads)
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width))

    def forward(self, tokens: Tensor, view_index: Tensor) -> Tensor:
        guided = self.norm1(self.attention(self.dictionary(view_index)[:, None], tokens)[:, 0] + tokens[:, 0])
        return self.norm2(self.mlp(guided) + guided)


def head(width: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, outputs))


class Terms(NamedTuple):
    classes: Tensor
    domain: Tensor
    divergence: Tensor  # summed over the confident views
    confident: Tensor
    certainties: Tensor  # what the threshold was compared with


class T3DRN(nn.Module):
    def __init__(
        self,
        vit: ViT,
        width: int,
        heads: int,
        classes: int,
        views: int = 12,
        balance: float = 0.3,
        bottleneck: int = 1024,
        dropout: float = 0.5,
        svam: bool = True,
    ) -> None:
        super().__init__()
        self.vit, self.balance = vit, balance
        self.svam = SVAM(width, heads, views) if svam else None
        self.bottleneck = nn.Sequential(
            nn.Linear(width, bottleneck), nn.BatchNorm1d(bottleneck), nn.ReLU(), nn.Dropout(dropout)
        )
        self.classifier = head(bottleneck, classes, dropout)
        self.discriminator = head(bottleneck, 1, dropout)

    def guide(self, tokens: Tensor, view_index: Tensor) -> Tensor:
        if self.svam is None:
            return tokens[:, 0]
        return tokens[:, 0] + self.balance * self.svam(tokens, view_index)  # eq. 5

    def forward(self, photos: Tensor) -> Tensor:
        """A photo's descriptor: the classifier's hidden layer."""
        return self.classifier[:-1](self.bottleneck(self.vit(photos)[:, 0]))

    def describe_shape(self, views: Tensor, view_index: Tensor) -> Tensor:
        guided = self.guide(self.vit(views), view_index)
        return self.classifier[:-1](self.bottleneck(guided)).amax(0)

    def terms(
        self,
        photos: Tensor,
        labels: Tensor,
        views: Tensor,
        view_index: Tensor,
        at_layer: int = 4,
        clean_leads: bool = True,
        alpha: float = 0.2,
        threshold: float = 0.5,
        reversal: float = 0.1,
        binary: bool = False,
    ) -> Terms:
        """For as many unlabelled views as labelled photos."""
        n = photos.shape[0]
        tokens = self.vit(torch.cat([photos, views]), n, at_layer, alpha)
        features = self.bottleneck(torch.cat([tokens[:n, 0], self.guide(tokens[n:], view_index.repeat(2))]))
        scores = self.classifier(features).float()
        source, clean, perturbed = scores.log_softmax(1).split(n)
        if binary:
            targets = F.one_hot(labels, scores.shape[1]).float()
            classes = F.binary_cross_entropy_with_logits(scores[:n], targets, reduction="sum") / n
        else:
            classes = F.nll_loss(source, labels)

        a, b = (clean, perturbed) if clean_leads else (perturbed, clean)
        certainties = a.exp().amax(1)
        confident = certainties > threshold
        divergence = ((a.exp() * (a - b)).sum(1) * confident).sum()

        reversed_features = (1 + reversal) * features[: 2 * n].detach() - reversal * features[: 2 * n]
        is_photo = (torch.arange(2 * n, device=photos.device) < n).float()
        domain = 2 * F.binary_cross_entropy_with_logits(
            self.discriminator(reversed_features)[:, 0].float(), is_photo
        )
        return Terms(classes, domain, divergence, confident.sum(), certainties)

    def loss(
        self, photos: Tensor, labels: Tensor, views: Tensor, view_index: Tensor, beta: float = 0.001
    ) -> Tensor:
        """Eq. 6."""
        terms = self.terms(photos, labels, views, view_index)
        return terms.classes + beta * terms.divergence / (terms.confident + 1e-6) + terms.domain


def vit_base(classes: int = 21) -> T3DRN:
    """The paper's model: ViT-B/16 at 224, three blocks of four layers."""
    return T3DRN(ViT(768, 12), 768, 12, classes)
