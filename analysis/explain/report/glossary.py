"""What the report tells a newcomer: the submodels, and its own terms."""

import re
from typing import NamedTuple

from ....data.lexicon import TAG_NAMES


class Account(NamedTuple):
    """A submodel in words."""

    asks: str
    helps: str
    hurts: str
    """These two end a sentence that says why a candidate gains or loses."""


SUBMODELS = {
    "selectional_preference": Account(
        "Is it the right kind of thing?",
        "it is the kind of thing that fills this role",
        "it is an unusual kind of thing for this role",
    ),
    "narrative": Account(
        "Do its other roles go with this one?",
        "its roles in other events go with this one",
        "its roles in other events do not lead to this one",
    ),
    "deixis": Account(
        "Is it the speaker or addressee?",
        "its standing to the speaker suits the role",
        "its standing to the speaker does not suit the role",
    ),
    "referentiality": Account(
        "Do texts refer back to such a phrase?",
        "it is the kind of phrase that is referred back to",
        "such a phrase is seldom referred back to",
    ),
    "salience": Account(
        "Is it close by and prominent?", "it is close by or prominent", "it is far off or in the background"
    ),
    "referential_status": Account(
        "Does such a role tend to have a filler?",
        "such a role often has a filler in the text",
        "such a role seldom has a filler in the text",
    ),
    "cloze": Account(
        "Would a language model put it in the blank?",
        "it fits a blank in the sentence",
        "it fits a blank in the sentence badly",
    ),
    "recoverability": Account(
        "Given the blank and best candidate, link at all?",
        "the blank and the best candidate call for a link",
        "the blank and the best candidate do not call for a link",
    ),
    "exclusion": Account(
        "Does it fill another role of this predicate?",
        "no other role of the predicate has much claim on it",
        "another role of the predicate has a claim on it",
    ),
}
OWN = Account("A submodel of your own.", "this submodel scores it high", "this submodel scores it low")
TERMS = {
    "predicate, role": "A predicate is a word for an event or state, such as “sale”. Its roles are its "
    "participants, such as the seller. This report lists the roles that a predicate's own clause leaves unsaid.",
    "sell.01 arg0": "PropBank's codes for a predicate's sense (its roleset) and for one of its roles. A function "
    "tag gives the role's general kind: PAG is the most agent-like role, and PPT the most patient-like.",
    "candidate, filler": "A candidate is a phrase that could fill the role. The filler is the one that is linked.",
    "submodel": "One source of evidence, which gives every candidate a number. They are listed below.",
    "blank": "A place in the sentence where the role would be said. A language model reads the text around it.",
    "score": "A candidate's log odds against no link: 0 is even, and each +0.7 doubles the odds. It is the base "
    "plus one value for each submodel. These are exact Shapley values, measured from an average candidate.",
    "base": "What a candidate gets if every submodel finds it average. It is low because most candidates fill nothing.",
    "threshold": "The probability at which the best candidate is linked. It is set for the best F1 in training, "
    "which counts missed fillers as well as wrong links. So a role can be linked while no link is likelier.",
    "construction": "The predicate's syntax with the kind of role, such as “nominal agent”. Each has its own weights.",
    "weight": "What one standard deviation of a submodel adds to the score. A thin construction had too few "
    "recoverable roles in training to say much of its own.",
}
LABELLED_TERMS = {
    "gold": "The answer in the corpus's labels. A role that has one is recoverable.",
    "credit": "How far a candidate's words overlap a gold mention's, from 0 to 1 (the Dice score).",
    "wrong link": "A link that earns less than full credit: the role has no filler (spurious link), the filler is "
    "another (wrong entity), its words only overlap (wrong span), or it was not among the candidates.",
    "abstention": "Leaving a role unlinked.",
}
WORD_CLASSES = {"NOUN": "a noun", "PROPN": "a name", "ADJ": "an adjective", "ADV": "an adverb"}


def spelled_out(reason: str) -> str:
    """The reason for a construction, with its tags explained."""
    reason = re.sub(f"tagged ({'|'.join(WORD_CLASSES)})\\b", lambda tag: WORD_CLASSES[tag[1]], reason)
    return re.sub(f"tag ({'|'.join(TAG_NAMES)})\\b", lambda tag: f"{tag[0]} ({TAG_NAMES[tag[1]]})", reason)
