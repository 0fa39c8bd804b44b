import pytest

from verify.language.manuscript import open_manuscript


@pytest.fixture
def read(tmp_path):
    """A paper with this body, which starts on line 3 if the preamble has one line."""

    def read(body, preamble="", files=None, document_class="article"):
        start = f"\\documentclass{{{document_class}}}{preamble}\n\\begin{{document}}\n"
        for name, text in {
            "main.tex": f"{start}{body}\n\\end{{document}}",
            **(files or {}),
        }.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return open_manuscript(tmp_path / "main.tex")

    return read
