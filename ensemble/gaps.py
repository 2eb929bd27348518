"""The roles to resolve in a document, each with its candidates."""

from ..annotate.annotator import predicate_token
from ..data.document import Document, Role
from ..data.lexicon import Lexicon
from ..submodels.discourse import Discourse
from ..submodels.protocol import Gap


def missing_roles(document: Document, lexicon: Lexicon) -> list[Role]:
    """The numbered roles that a predicate's roleset has and its sentence does not fill. Auxiliaries have none."""
    return [
        Role(document.span(token, token + 1), roleset, name)
        for token, roleset, arguments in document.predicates or ()
        if document.parse[token].tag != "AUX"
        for name in lexicon.roles(roleset)
        if name not in dict(arguments)
    ]


def find_gaps(discourse: Discourse) -> list[Gap]:
    """The roles that the document lists or, if it lists none, those that its predicates miss."""
    document, lexicon = discourse.document, discourse.lexicon
    if document.roles is None:
        roles = missing_roles(document, lexicon)
        tokens = [document.sentences[role.predicate.sentence][role.predicate.start] for role in roles]
    else:
        roles = list(document.roles)
        tokens = [predicate_token(document, role, lexicon) for role in roles]
    candidates = {token: discourse.candidates(token) for token in set(tokens)}
    return [Gap(role, token, candidates[token]) for role, token in zip(roles, tokens)]
