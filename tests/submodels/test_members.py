"""A committee's members, side by side."""

import pytest
import torch

from arglink.submodels.tuned import members
from arglink.submodels.tuned.members import Inputs, Network, Panel


@pytest.mark.parametrize("pairs", [1, 9, 1000])
@pytest.mark.parametrize("values", [(0, 0), (2, 3)])
def test_a_panel_gives_the_mean_of_its_members(monkeypatch, pairs, values):
    monkeypatch.setattr(members, "PAIRS", pairs)
    torch.manual_seed(0)
    networks = [Network((4, 6), values, 8, 2).eval().requires_grad_(False) for _ in range(3)]
    present = torch.rand(7, 5) < 0.7
    present[:, 1] = False
    inputs = Inputs(
        torch.randint(5, (7, 3), dtype=torch.int32),
        torch.randn(7, values[0]).half(),
        torch.randint(7, (7, 5, 4), dtype=torch.int32),
        torch.randn(7, 5, values[1]).half(),
        present,
    )
    expected = torch.stack([network(inputs) for network in networks]).mean(0)
    torch.testing.assert_close(Panel(networks).mean(inputs)[present], expected[present])
