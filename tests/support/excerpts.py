"""Small copies of corpora."""

import shutil

from arglink.data.formats.isrl import label_files, source_file


def shortest(data, corpus, into, count, least=0):
    """Copy a corpus's shortest documents of at least so many words, to the same place under `into`."""
    sizes = {
        file: len(source_file(file).read_text(encoding="utf-8").split())
        for file in label_files(data / corpus)
    }
    for labels in sorted((file for file in sizes if sizes[file] >= least), key=sizes.get)[:count]:
        copy(data, [labels, source_file(labels), source_file(labels, ".metadata.json")], into)
    return into / corpus


def copy(data, files, into, keep=None):
    """Copy files to the same places under `into`, or only the lines of each that `keep` returns."""
    for file in files:
        target = into / file.relative_to(data)
        target.parent.mkdir(parents=True, exist_ok=True)
        if keep:
            target.write_text(
                "".join(keep(file.read_text(encoding="utf-8").splitlines(True))), encoding="utf-8"
            )
        else:
            shutil.copy(file, target)


def smallest(folder, pattern, count, least=0):
    files = sorted((file.stat().st_size, file) for file in folder.glob(pattern))
    return [file for size, file in files if size >= least][:count]


def pretraining_corpora(data, into):
    """A little of each corpus that the pretrained parts learn from. FrameNet has no exemplars here."""
    for name in ("propbank-frames", "propbank-ewt", "ucca-refined-implicit-ewt"):
        (into / name).symlink_to(data / name)
    _treebanks(data, into)
    _litbank(data, into)
    copy(data, smallest(data / "framenet-1.7/fulltext", "*.xml", 3, 150_000), into)
    (into / "framenet-1.7-exemplars/lu").mkdir(parents=True)
    for split in ("train", "validation"):
        for corpus in ("msamr", "nombank"):
            copy(data, smallest(data / "isrl/data" / split / corpus, "*.xml", 4, 5000), into)
    umr = data / "umr-english"
    copy(data, [umr / "umr_file_name_mapping.txt"], into)
    (into / "umr-english/umr_data").symlink_to(umr / "umr_data")


def _treebanks(data, into):
    ewt = data / "ud-english-ewt/not-to-release"
    for split, count in (("train", 120), ("dev", 2), ("test", 2)):
        lines = (ewt / f"file-lists/files.{split}").read_text().splitlines(True)
        names = [name for name in lines if name.startswith("reviews/")][:count]
        copy(data, [ewt / f"file-lists/files.{split}"], into, lambda _, names=names: names)
        copy(data, [ewt / "sources" / name.strip() for name in names], into)
    listed = (data / "gum/splits.md").read_text(encoding="utf-8").split("## train\n")[1].split("##")[0]
    files = [file for file in smallest(data / "gum/dep", "GUM_*.conllu", 20) if f"* {file.stem}\n" in listed]
    copy(data, files[:5], into)
    splits = {"train": files[:3], "dev": files[3:4], "test": files[4:5]}
    sections = (f"## {split}\n" + "".join(f"* {one.stem}\n" for one in own) for split, own in splits.items())
    (into / "gum/splits.md").write_text("".join(sections))


def _litbank(data, into, sentences=25):
    """The openings of three novels with quotations, which are the test, dev and training split."""

    def early(lines):
        rows = [line.split("\t") for line in lines]
        return [
            line
            for line, row in zip(lines, rows)
            if row[0] not in ("MENTION", "QUOTE") or int(row[4]) < sentences
        ]

    def talks(file):
        lines = (
            (data / "litbank/quotations/tsv" / f"{file.stem}.ann").read_text(encoding="utf-8").splitlines()
        )
        return sum(line.startswith("QUOTE") for line in early(lines)) > 3

    for file in list(filter(talks, sorted((data / "litbank/coref/tsv").glob("*.txt"))))[:3]:
        copy(data, [file], into, lambda lines: lines[:sentences])
        copy(
            data,
            [file.with_suffix(".ann"), data / "litbank/quotations/tsv" / f"{file.stem}.ann"],
            into,
            early,
        )
