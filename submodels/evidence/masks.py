"""What the mask in a gap says of each candidate: how likely its words are there, and how much attention it draws."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ...annotate.encoder.roberta import Encoder
from ..cloze import pronoun_pieces
from ..features.probes import FLOOR, STEPS, Reply
from .arrays import Values

COMMON = slice(0, 3000)
"""Pieces are numbered by frequency. Scores are normalised over these, which spares a product with all 50,000."""
UNSEEN = -14.0
SHARES = FLOOR * torch.expm1(torch.arange(256) / STEPS)


def mask_arrays(encoder: Encoder, replies: Iterable[Reply], pairs: Values) -> dict[str, Tensor]:
    """`pairs` has each question's candidates, as `PairDescriber` gives them."""
    arrays: dict[str, Tensor] = {}
    for reply in replies:
        found = {key: pairs[key][reply.places].long() for key in ("heads", "pieces", "fitting")}
        for key, array in _describe(encoder, reply, **found).items():
            if key not in arrays:
                arrays[key] = torch.zeros(len(pairs["present"]), *array.shape[1:], dtype=torch.float16)
            arrays[key][reply.places] = array.half()
    return arrays


def _describe(
    encoder: Encoder, reply: Reply, heads: Tensor, pieces: Tensor, fitting: Tensor
) -> dict[str, Tensor]:
    inside = torch.tensor([*reply.heads, torch.iinfo(torch.int32).max])
    columns = torch.searchsorted(inside, heads)
    columns = torch.where(inside[columns] == heads, columns, len(reply.heads))
    owns = torch.zeros(*heads.shape[:2], len(inside)).scatter_(2, columns, 1.0)[..., :-1]
    attention = (owns @ SHARES[reply.attention.int()]).add_(FLOOR).log_()

    late, last = reply.states.float().unbind(2)
    cosines = (
        normalize(late.clamp(-1.5, 1.5), dim=-1) @ normalize(reply.vectors.float().clamp(-1.5, 1.5), dim=-1).T
    )
    likest = _best(torch.nn.functional.pad(cosines, (0, 1)), columns)

    sorts = pronoun_pieces(encoder)
    wanted, places = torch.cat([pieces.clamp(min=0).flatten(), *map(torch.tensor, sorts.values())]).unique(
        return_inverse=True
    )
    scores = encoder.predict(last, torch.cat([torch.arange(COMMON.stop), wanted]))
    logs = scores[..., COMMON.stop :] - scores[..., COMMON].logsumexp(-1, keepdim=True)
    own, *forms = places.split([pieces.numel(), *map(len, sorts.values())])
    own = torch.where(pieces >= 0, own.view(pieces.shape), len(wanted))
    word = _best(torch.nn.functional.pad(logs, (0, 1), value=UNSEEN), own).clamp(min=UNSEEN)
    pronouns = torch.stack([logs[..., form].logsumexp(-1) for form in forms], -1).clamp(min=UNSEEN)
    pronoun = pronouns[:, None].masked_fill(fitting[:, :, None] == 0, UNSEEN).amax(-1)
    others = [owns.any(-1), pieces[..., 0] >= 0, (pieces[..., 0] + 2).log()]
    words = [word, word - word.amax(1, keepdim=True), pronoun, pronoun - pronouns.amax(-1)[:, None], likest]
    return {
        "attention": attention,
        "words": torch.cat([*words, torch.stack(others, -1)], -1),
        "mask": reply.states.flatten(1),
        "pronouns": pronouns.flatten(1),
    }


def _best(scores: Tensor, places: Tensor) -> Tensor:
    """From scores by question, edit and place: the best over a candidate's places, for each edit."""
    picked = scores.gather(2, places.flatten(1)[:, None].expand(-1, scores.shape[1], -1))
    return picked.unflatten(2, places.shape[1:]).amax(-1).mT
