"""The roles to resolve in a document, each with its candidates."""

from ..annotate.annotator import predicate_token
from ..submodels.discourse import Discourse
from ..submodels.protocol import Gap


def find_gaps(discourse: Discourse) -> list[Gap]:
    document = discourse.document
    tokens = [
        document.sentences[role.predicate.sentence][role.predicate.start]
        if document.roles is None
        else predicate_token(document, role, discourse.lexicon)
        for role in discourse.roles
    ]
    candidates = {token: discourse.candidates(token) for token in set(tokens)}
    return [Gap(role, token, candidates[token]) for role, token in zip(discourse.roles, tokens)]
