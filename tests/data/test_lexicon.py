"""The rolesets of older corpora."""

import pytest

from arglink.annotate.roles.features import role_names
from arglink.data.lexicon import Lexicon
from arglink.ensemble.rolesets import shipped_lexicon


@pytest.mark.parametrize(
    ("older", "today"), [("loss.01", "lose.02"), ("sale.01", "sell.01"), ("investor.01", "invest.01")]
)
def test_a_roleset_of_nombank_is_read_as_that_of_its_verb(older, today):
    lexicon = shipped_lexicon()
    assert lexicon.knows(older)
    assert lexicon.roles(older) == lexicon.roles(today)
    assert lexicon.features(older, "arg1") == lexicon.features(today, "arg1")


def test_a_dropped_role_has_a_name_but_is_not_looked_for_in_raw_text():
    lexicon = shipped_lexicon()
    roles = [("loan.01", "arg3"), ("loan.01", "arg4"), ("fund.01", "arg3")]
    assert [lexicon.name(*role) for role in roles] == ["collateral", "interest", "beneficiary"]
    assert lexicon.roles("loan.01") == lexicon.roles("fund.01") == ["arg0", "arg1", "arg2"]


def test_a_lexicon_of_format_1_maps_nothing():
    lexicon = Lexicon(shipped_lexicon().rolesets)
    assert not lexicon.knows("loss.01")
    assert lexicon.name("loan.01", "arg3") == "participant"


def test_the_labeller_gives_a_frame_of_amr_its_own_roles():
    assert role_names("have_degree.91", Lexicon({})) == [f"arg{number}" for number in range(1, 7)]
    assert role_names("zorble.01", Lexicon({})) == ["arg0", "arg1", "arg2"]
