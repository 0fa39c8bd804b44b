"""Which files are read, which are not, and how much."""

import gzip
import io
import subprocess
import sys
import tarfile
import zipfile

import pytest

from verify.language.errors import StatementError
from verify.language.manuscript import folder, open_manuscript, tokens

MAIN = "\\documentclass{article}\n\\begin{document}\n%s\n\\end{document}\n"
FILES = {"p/top.tex": MAIN % r"\input{parts/one}\input{../../out}", "p/parts/one.tex": "\n$x$"}


def found(paper):
    return [(formula.text, str(formula.place)) for formula in paper.formulas]


def test_each_way_to_read_another_file(read, tmp_path):
    files = {
        "own.cls": r"\def\rm{\warn}\RequirePackage{sty/more}\def\a{a}\endinput" + "\n\\def\\a{z}",
        "sty/more.sty": r"\def\b{b}$no$",
        "one.tex": r"$\a$",
        "two.tex": "\n$\\b$",
        "sub/three.tex": MAIN.replace("article", "subfiles") % r"\input{c}" + "$no$",
        "sub/c.tex": r"$\rm c$",
        "far/four.tex": r"\subimport{on/}{d}",
        "far/on/d.tex": "$d$",
    }
    body = r"\input one \include{two}\subfile{sub/three}\import{far/}{four}$e$"
    paper = read(body, files=files, document_class="own")
    assert found(paper) == [
        *[("a", "one.tex:1"), ("b", "two.tex:2"), (r"\rm c", "sub/c.tex:1")],
        *[("d", "far/on/d.tex:1"), ("e", "main.tex:3")],
    ]
    assert paper.problems == ()
    assert set(paper.files) == {tmp_path / name for name in ["main.tex", *files]}


def test_an_input_may_be_named_from_the_top_of_a_project(read, tmp_path):
    paper = read(f"\\input{{{tmp_path.name}/one}}", files={"one.tex": "$x$"})
    assert (found(paper), paper.problems) == ([("x", "one.tex:1")], ())


def test_nothing_outside_the_folder_is_read(tmp_path):
    (tmp_path / "out.tex").write_text("$out$")
    (tmp_path / "p").mkdir()
    (tmp_path / "p/link.tex").symlink_to(tmp_path / "out.tex")
    names = ["../out", tmp_path / "out", "link", "absent", "main"]
    (tmp_path / "p/main.tex").write_text(MAIN % "".join(f"\\input{{{n}}}$x$\n" for n in names))
    paper = open_manuscript(tmp_path / "p")
    assert [formula.text for formula in paper.formulas] == ["x"] * 5
    causes = ["outside", "outside", "outside", "missing", "reads itself"]
    for line, (cause, (place, message)) in enumerate(zip(causes, paper.problems, strict=True), 3):
        assert place.line == line
        assert cause in message


def packed(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return path
    with tarfile.open(path, "w" if path.suffix == ".tar" else "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize("name", ["a.tar.gz", "a.tgz", "a.tar", "a.zip", "a.gz", "2401.00001v2"])
def test_an_archive_is_read_in_memory(tmp_path, name):
    paper = open_manuscript(packed(tmp_path / name, FILES | {"../out.tex": "$out$"}))
    assert found(paper) == [("x", "p/parts/one.tex:2")]
    assert "outside" in paper.problems[0][1]
    assert list(paper.files) == list(tmp_path.iterdir()) == [tmp_path / name]


def test_one_compressed_file(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress((MAIN % "$x$").encode()))
    assert found(open_manuscript(tmp_path / "a.gz")) == [("x", "a.tex:3")]


def test_the_main_file_is_found_or_asked_for(tmp_path):
    (tmp_path / "figure.tex").write_text(MAIN.replace("article", "standalone"))
    (tmp_path / "part.tex").write_text("% \\documentclass{article}\\begin{document}")
    (tmp_path / "a.tex").write_text(MAIN % "$a$")
    assert found(open_manuscript(tmp_path)) == [("a", "a.tex:3")]
    (tmp_path / "b.tex").write_text(MAIN)
    with pytest.raises(StatementError, match=r"may be a\.tex, b\.tex"):
        open_manuscript(tmp_path)
    (tmp_path / "main.tex").write_text(MAIN % "$m$")
    paper = open_manuscript(tmp_path)
    assert found(paper) == [("m", "main.tex:3")]
    assert [place.file for place, _ in paper.problems] == ["a.tex", "b.tex"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent.tex", None, "No such file"),
        ("", None, r"holds no \.tex"),
        ("a.pdf", b"%PDF", "is a PDF"),
        ("a.tex", b"\0\1\2", "not text"),
        ("a.tar.gz", gzip.compress(bytes(5000))[:20], "not an archive"),
        ("a.zip", b"PK\3\4 and no more", "not an archive"),
    ],
)
def test_bad_input_is_a_clear_error(tmp_path, name, content, message):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(StatementError, match=message):
        open_manuscript(tmp_path / name)


def test_a_file_reads_the_same_however_it_is_saved(tmp_path):
    clean = (MAIN % "% caf?\n\\begin{lemma}Let\n$x$\n\nbe.\\end{lemma}").encode()
    seen = []
    for data in clean, b"\xef\xbb\xbf" + clean.replace(b"\n", b"\r\n").replace(b"?", b"\xe9"):
        (tmp_path / "a.tex").write_bytes(data)
        paper = open_manuscript(tmp_path / "a.tex")
        seen.append((found(paper), paper.statements[0].wording, paper.problems))
    assert seen == [([("x", "a.tex:5")], "Let $x$ be.", ())] * 2
    (tmp_path / "a.tex").write_bytes(b"$a \xb1 b$")
    assert "UTF-8" in open_manuscript(tmp_path / "a.tex").formulas[0].problem


def test_a_source_past_a_limit_is_refused(read, tmp_path, monkeypatch):
    with pytest.raises(StatementError, match="nests groups"):
        read("{" * 2000)
    with pytest.raises(StatementError, match="8 MB of text"):
        read("%" * 8_000_001)
    with pytest.raises(StatementError, match="2000 files"):
        read(r"\input{a}" * 50, files={"a.tex": r"\input{b}" * 50, "b.tex": ""})
    monkeypatch.setattr(tokens, "MOST_TOKENS", 50_000)
    with pytest.raises(StatementError, match=r"main\.tex:3: the macros expand to over"):
        read(r"\a" * 100, r"\def\a{" + "x" * 1000 + "}")
    monkeypatch.setattr(folder, "MOST_UNPACKED_BYTES", 100_000)
    for name in "a.tgz", "a.zip":
        with pytest.raises(StatementError, match="unpacks to over"):
            open_manuscript(packed(tmp_path / name, {"a.tex": " " * 200_000}))


def test_the_libraries_are_loaded_only_to_read_a_source():
    code = "from verify import *; import verify.report, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "verify.language.manuscript" in loaded
    assert not {"pylatexenc", "latex2mathml"} & set(loaded)
