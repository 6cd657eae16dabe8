"""The small networks that sit on the frozen encoder. Importing this imports torch."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

WIDEST = 24  # tokens of an answer


class SpanNetwork(nn.Module):
    """How likely each span of a sentence is to be asked for, and with which kind of question."""

    def __init__(self, inputs: int, kinds: int) -> None:
        super().__init__()
        self.reduce = nn.Sequential(nn.LayerNorm(inputs), nn.Linear(inputs, 160), nn.GELU(), nn.Dropout(0.2))
        self.forwards = nn.LSTM(160, 112, batch_first=True)
        self.backwards = nn.LSTM(160, 112, batch_first=True)
        self.start, self.end, self.inside = (nn.Linear(384, 96) for _ in range(3))
        self.width = nn.Parameter(torch.zeros(WIDEST, 96))
        self.score, self.kind = nn.Linear(96, 1), nn.Linear(96, kinds)
        self.unasked = nn.Linear(384, 1)

    def forward(self, sentences: Sequence[Tensor]) -> tuple[Tensor, Tensor, Tensor]:
        """Log-probabilities: of each span by first token and width, of no span, and of each span's kind."""
        lengths = torch.tensor([len(sentence) for sentence in sentences])
        tokens = self.reduce(pad_sequence(list(sentences), batch_first=True).float())
        place = torch.arange(tokens.shape[1])
        rows = torch.arange(len(sentences))[:, None]
        mirror = (lengths[:, None] - 1 - place).clamp(min=0)  # so that neither direction reads padding first
        behind = self.backwards(tokens[rows, mirror])[0][rows, mirror]
        states = torch.cat([tokens, self.forwards(tokens)[0], behind], dim=-1)

        last = place[:, None] + torch.arange(WIDEST)
        within = last.clamp(max=len(place) - 1)
        inside = self.inside(states)
        sums = inside.cumsum(1)
        mean = (sums[:, within] - (sums - inside)[:, :, None]) / torch.arange(1, WIDEST + 1)[:, None]
        spans = torch.relu(self.start(states)[:, :, None] + self.end(states)[:, within] + mean + self.width)

        scores = self.score(spans)[..., 0].masked_fill(last >= lengths[:, None, None], -1e4)
        whole = (states * (place < lengths[:, None])[..., None]).sum(1) / lengths[:, None]
        both = torch.cat([scores.flatten(1), self.unasked(whole) + 4], dim=1).log_softmax(1)
        return both[:, :-1].view_as(scores), both[:, -1], self.kind(spans).log_softmax(-1)


class PairNetwork(nn.Module):
    """The log-odds that two cards are related, that their questions are the same, and that their answers are.

    The last two each see only their own features, so that like questions cannot make up for unlike answers.
    """

    centre: Tensor
    spread: Tensor

    def __init__(self, common: int, per_side: int) -> None:
        super().__init__()
        self.sizes = [common, per_side, per_side]
        self.register_buffer("centre", torch.zeros(sum(self.sizes)))
        self.register_buffer("spread", torch.ones(sum(self.sizes)))
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(inputs, 64), nn.GELU(), nn.Dropout(0.2), nn.Linear(64, 1))
            for inputs in (sum(self.sizes), per_side, per_side)
        )

    def standardise(self, rows: Tensor) -> None:
        self.centre, self.spread = rows.mean(0), rows.std(0, correction=0) + 0.05

    def forward(self, rows: Tensor) -> Tensor:
        rows = (rows - self.centre) / self.spread
        inputs = rows, *torch.split(rows, self.sizes, dim=1)[1:]
        return torch.cat([head(own) for head, own in zip(self.heads, inputs, strict=True)], dim=1)
