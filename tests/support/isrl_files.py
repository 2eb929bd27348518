"""Small corpora in O'Gorman's format, for tests."""


def implicit(role, sentence, token, *mentions):
    """One `<implicit>` element. Mentions are (sentence, start, inclusive end)."""
    children = "".join(f'<candidate sentence="{s}" start="{a}" end="{b}"/>' for s, a, b in mentions)
    return (
        f'<implicit role="{role}" recoverable="{bool(mentions)}" sentence="{sentence}" '
        f'predstart="{token}" predend="{token}">{children}</implicit>'
    )


def write_labels(root, name, *elements, corpus="toy", text=None):
    """Write `root/data/test/<corpus>/<name>.xml`, and its text if given."""
    path = root / "data" / "test" / corpus / f"{name}.xml"
    source = root / "source" / "test" / corpus
    for folder in (path.parent, source):
        folder.mkdir(parents=True, exist_ok=True)
    path.write_text(f"<ISRLSPANS>{''.join(elements)}</ISRLSPANS>", encoding="utf-8")
    if text is not None:
        (source / f"{name}.txt").write_text(text, encoding="utf-8", newline="")
    return path
