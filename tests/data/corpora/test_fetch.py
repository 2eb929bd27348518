import io
import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from typer.testing import CliRunner

import arglink
from arglink.cli.data import app
from arglink.data.amr.tokens import TokenOptions, tokenise
from arglink.data.corpora import msamr_open, sources
from arglink.data.corpora.fetch import fetch
from arglink.data.corpora.ucca import read_ucca
from arglink.data.errors import ArglinkError

FILES = {"README.md": b"About.", "texts/a.txt": b"First.", "texts/b.txt": b"Second."}


def tree(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def write_tree(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def tarball(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"toy-1234/{name}")
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(self.server.body) + self.server.withheld))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        """Keep the test's output clean."""


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A loopback server that is the makers' host for a corpus called `toy`."""
    with HTTPServer(("127.0.0.1", 0), Handler) as host:
        host.body, host.status, host.withheld, host.requests = tarball(FILES), 200, 0, 0
        url = f"http://127.0.0.1:{host.server_port}/toy.tar.gz"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setitem(sources.SOURCES, "toy", sources.Source(url, "CC0", "two texts"))
        monkeypatch.setattr(sources, "MANIFEST", tmp_path / "manifest.json.gz")
        sources.write_manifest(write_tree(tmp_path / "pinned/toy", FILES).parent, ["toy"])
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        yield host
        host.shutdown()


def test_only_the_pinned_files_are_kept_and_only_once(server, tmp_path):
    server.body = tarball({"old/texts/a.txt": b"Other.", **FILES, "extra.txt": b"", "../../out.txt": b""})
    for _ in range(2):
        assert fetch("toy", data=tmp_path / "data") == tmp_path / "data/toy"
    assert tree(tmp_path / "data") == {f"toy/{name}": content for name, content in FILES.items()}
    assert server.requests == 1
    assert not list(tmp_path.rglob("out.txt"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"body": tarball({**FILES, "texts/a.txt": b"Worst."})}, "not the pinned version.*texts/a.txt"),
        ({"body": tarball({"texts/a.txt": b"First."})}, "1 files are missing or differ, such as texts/b.txt"),
        ({"body": b"<html>Sign in</html>"}, "cannot be read as"),
        ({"body": tarball(FILES)[:100]}, "cannot be read as"),
        ({"withheld": 10}, "cannot download.*closed after"),
        ({"status": 404}, "cannot download.*404.*--from"),
    ],
)
def test_a_bad_download_leaves_nothing(server, tmp_path, change, cause):
    vars(server).update(change)
    with pytest.raises(ArglinkError, match=cause):
        fetch("toy", data=tmp_path / "data")
    assert not list((tmp_path / "data").iterdir())


@pytest.mark.parametrize("kind", ["folder", "zip", "xztar"])
def test_a_local_copy_needs_no_download(server, tmp_path, kind):
    copy = write_tree(tmp_path / "copy/deeper", FILES).parent
    if kind != "folder":
        copy = shutil.make_archive(tmp_path / "archive", kind, copy)
    result = CliRunner().invoke(app, ["fetch", "toy", "--from", str(copy), "--data", str(tmp_path / "data")])
    assert result.stdout.strip() == str(tmp_path / "data/toy")
    assert (tree(tmp_path / "data/toy"), server.requests) == (FILES, 0)


def test_fetching_again_mends_a_corpus_and_keeps_what_was_added(server, tmp_path, caplog):
    folder = write_tree(fetch("toy", data=tmp_path / "data"), {"texts/a.txt": b"Edit", "mine.txt": b"Mine"})
    fetch("toy", data=tmp_path / "data")
    assert tree(folder) == {**FILES, "mine.txt": b"Mine"}
    assert "restored 1 files" in caplog.text


def test_mistaken_names_are_refused(server, tmp_path):
    with pytest.raises(ArglinkError, match="choose from isrl"):
        fetch("../toy", data=tmp_path)
    with pytest.raises(ArglinkError, match="absent.zip: No such file"):
        fetch("toy", data=tmp_path, copy=tmp_path / "absent.zip")


def test_list_says_what_is_present(tmp_path):
    (tmp_path / "gum").mkdir()
    lines = CliRunner().invoke(app, ["list", "--data", str(tmp_path)]).stdout.splitlines()
    states = dict(line.split()[:2] for line in lines)
    assert (states["gum"], states["isrl"], len(states)) == ("present", "absent", len(sources.SOURCES))


def test_the_manifest_covers_every_source_and_the_named_documents():
    assert all(sources.pins(name) for name in sources.SOURCES)
    labels = [path.split("/")[-1] for path in sources.pins("msamr-open") if path.endswith(".xml")]
    assert sorted(labels) == [f"{name}.xml" for name in msamr_open.DOCUMENTS]


def test_msamr_open_is_built_from_the_corpora_that_it_needs(data, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "arglink.data.corpora.fetch.download", lambda url, path: pytest.skip(f"{data} lacks {url}")
    )
    for name in msamr_open.NEEDS:
        (tmp_path / name).symlink_to(data / name)
    assert tree(fetch("msamr-open", data=tmp_path)) == tree(data / "msamr-open")


def test_tokens_follow_the_options():
    text = "Dr. Ng’s well-fed cat cannot wait?!"
    assert tokenise(text) == ["Dr.", "Ng", "'s", "well", "-", "fed", "cat", "can", "not", "wait", "?!"]
    assert tokenise(text, TokenOptions(False, False, False, False))[3:] == [
        "well-fed",
        "cat",
        "cannot",
        "wait",
        "?",
        "!",
    ]


def test_ucca_is_fetched_and_split_from_what_its_makers_publish(data, tmp_path):
    name = "ucca-refined-implicit-ewt"
    shutil.copytree(data / name, tmp_path / "copy", ignore=shutil.ignore_patterns("file-lists"))
    folder = arglink.fetch(name, data=tmp_path / "data", copy=tmp_path / "copy")
    ids = [passage.id for split in ("train", "dev", "test") for passage in read_ucca(folder.parent, split)]
    assert sorted(ids) == sorted(path.stem for path in (folder / "xml").glob("*.xml"))
