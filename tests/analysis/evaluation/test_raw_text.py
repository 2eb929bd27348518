from stand_in import StandIn

import arglink


class Cached(StandIn):
    def decide(self, document, *, cache):
        return super().decide(document)


def test_unlisted_roles_are_missed_and_links_on_what_is_no_gap_are_wrong(tmp_path):
    """The stand-in lists two roles of each word in -ed, and links arg1 to the capitalised word before it."""
    (tmp_path / "source/test/toy").mkdir(parents=True)
    (tmp_path / "source/test/toy/a.txt").write_text("Marta sailed home\nPaulo waited for the sale\n")
    (tmp_path / "data/test/toy").mkdir(parents=True)
    (tmp_path / "data/test/toy/a.xml").write_text(
        """<ISRLSPANS>
<implicit role="arg1|sailed.01" recoverable="True" label="L" sentence="0" predstart="1" predend="1">
  <candidate sentence="0" start="0" end="0"/></implicit>
<implicit role="arg1|waited.01" recoverable="False" label="S" sentence="1" predstart="1" predend="1"/>
<implicit role="arg0|sell.01" recoverable="True" label="M" sentence="1" predstart="4" predend="4">
  <candidate sentence="0" start="0" end="0"/></implicit>
</ISRLSPANS>"""
    )
    model = Cached()
    found = arglink.evaluate_raw(tmp_path / "data/test/toy", model)
    assert [(document.roles, document.corpus) for document in model.decided] == [(None, "")]
    assert (found.full.precision, found.full.recall, found.link_only.recall) == (0.5, 0.5, 0.5)
    assert found.no_gap()[0] == 0.25
    assert found.by_threshold((0.1, 0.4, 0.6))["links"].tolist() == [4, 2, 0]
    assert found.calibration()[["roles", "probability", "credit"]].to_numpy().tolist() == [
        [2, 0.125, 0],
        [2, 0.5, 0.5],
    ]
