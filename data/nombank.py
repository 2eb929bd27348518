"""NomBank's rolesets for the ten nouns of Beyond NomBank, where they differ from today's PropBank.

Both tables follow NomBank 1.0's frame files. They are compiled into the lexicon.
"""

RENAMED = {
    "loss.01": "lose.02",
    "sale.01": "sell.01",
    "investor.01": "invest.01",
    "investment.01": "invest.01",
}
"""PropBank has merged these into the rolesets of their verbs, whose roles have the same numbers."""
DROPPED = {
    "loan.01": {"arg3": ("PRD", "collateral"), "arg4": ("EXT", "interest")},
    "fund.01": {"arg3": ("GOL", "beneficiary")},
    "cost.01": {"arg4": ("PRD", "attribute")},
}
"""Roles that PropBank does not have, each with the nearest function tag and a name."""
