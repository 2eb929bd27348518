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
        for file in (labels, source_file(labels), source_file(labels, ".metadata.json")):
            (into / file.relative_to(data)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, into / file.relative_to(data))
    return into / corpus
