"""Commands that read other files: inputs, classes and packages."""

import posixpath
import re
from importlib.resources import files

from verify.language.manuscript.expander import STAND_IN, Command, Expander
from verify.language.manuscript.folder import Folder
from verify.language.manuscript.limits import MOST_FILE_DEPTH, UnreadableError
from verify.language.manuscript.tokens import Source, Token

# What a class or a package defines, where papers depend on it, is in a file of stand_ins/.
_STAND_INS = {
    "book": "book|report|memoir|scrbook|scrreprt|amsbook|svmono",
    "jmlr": r"jmlr|jmlr2e|jmlrutils|(colt|alt|l4dc|opt|midl)\d+",
    "springer": r"llncs|svjour\d?",
    "siam": r"siam(art|online)\d*|siamltex\d*",
    "acmart": "acmart",
    "IEEEtran": "IEEEtran|ieeeconf",
    "physics": "physics",
    "braket": "braket",
    "commath": "commath",
}
# We handle these ourselves, even where the paper ships a copy.
_BUILT_IN = re.compile(
    "ams(math|thm|symb|opn|text|fonts)|mathtools|bm|etoolbox|xparse|x?ifthen|xspace|comment|"
    "verbatim|hyperref|cleveref|natbib|n?theorem|thmtools|thm-.*|aliascnt|environ|import|subfiles|"
    "listings|minted|url|nicefrac|physics|apxproof|algorithm(ic|icx|2e)?|fancyhdr"
)


def stand_in(name: str) -> Source:
    text = (files(__package__) / "stand_ins" / f"{name}.tex").read_text(encoding="utf-8")
    return Source(STAND_IN, text, letters="@", is_style=True)


class Inputs:
    def __init__(self, expander: Expander, folder: Folder, main: str) -> None:
        self._expander, self._folder = expander, folder
        self._home = posixpath.dirname(main)
        # The folder that \import or \subfile has given to a file.
        self._bases: dict[str, str] = {}
        self.loaded: set[str] = set()
        # The options given to the package being read, and the code that it has for them.
        self._options: list[str] = []
        self._class_options: list[str] = []
        self._declared: dict[str, list[Token]] = {}
        # Code that waits for the end of the package being read, and for \begin{document}.
        self._at_end: list[Token] = []
        self._hooks: list[tuple[list[Token], bool]] = []
        actions: dict[str, Command] = {
            "AtBeginDocument AtEndPreamble AfterEndPreamble": self._put_off,
            "AtEndOfPackage AtEndOfClass": self._put_off,
            "input include subfile subfileinclude @input@": self._input,
            "import subimport inputfrom subinputfrom includefrom subincludefrom": self._import,
            "usepackage RequirePackage LoadClass LoadClassWithOptions": self._packages,
            "documentclass documentstyle": self._packages,
            "endinput": self._end,
            "DeclareOption": self._declare,
            "ProcessOptions ExecuteOptions": self._process,
        }
        tests: dict[str, Command] = {"IfFileExists @ifpackageloaded @ifclassloaded": self._if}
        expander.learn(tests, actions)

    def _find(self, use: Token, *names: str) -> tuple[str, str] | None:
        bases = (self._bases.get(use.place.file, self._home), self._home, "")
        # A project on Overleaf names files from its top, which may lie above the paper's folder.
        own = self._folder.root.parts
        above = ["/".join(own[-count:]) + "/" for count in (1, 2, 3)]
        names += tuple(n.removeprefix(top) for n in names for top in above if n.startswith(top))
        paths = (posixpath.normpath(posixpath.join(base, name)) for name in names for base in bases)
        refusal = None
        for path in dict.fromkeys(paths):
            try:
                if (text := self._folder.read(path)) is not None:
                    return path, text
            except UnreadableError as error:
                refusal = refusal or error
        if refusal:
            self._expander.trouble(use, str(refusal))
            return "", ""
        return None

    def _enter(self, use: Token, name: str, base: str | None = None) -> None:
        stream = self._expander.stream
        found = self._find(use, *([] if name.endswith(".tex") else [f"{name}.tex"]), name)
        if found is None:
            return self._expander.trouble(use, f"{name} is missing")
        path, text = found
        reading = [source.place.file for source in (*stream.outer, stream.source) if source.text]
        if path in reading or len(reading) >= MOST_FILE_DEPTH:
            return self._expander.trouble(use, f"{path} reads itself, or lies too deep in inputs")
        inherited = self._bases.get(use.place.file, self._home)
        self._bases[path] = inherited if base is None else base
        outer = stream.source
        return stream.enter(Source(path, text, letters=outer.letters, is_style=outer.is_style))

    def _input(self, expander: Expander, use: Token) -> None:
        stream = expander.stream
        if stream.peek() == "{":
            name = expander.name()
        else:
            name = ""
            while (token := expander.next(acting=False)) and token.text[0] not in " \\{}":
                name += token.text
            stream.push([token] if token else [])
        name = name.replace('"', "")
        base = self._bases.get(use.place.file, self._home)
        own = posixpath.join(base, posixpath.dirname(name))
        self._enter(use, name, own if use.text.startswith("\\subfile") else None)

    def _import(self, expander: Expander, use: Token) -> None:
        expander.stream.take("*")
        folder, name = expander.name(), expander.name()
        is_relative = use.text.startswith("\\sub")
        base = self._bases.get(use.place.file, self._home) if is_relative else self._home
        self._enter(use, posixpath.join(folder, name), posixpath.join(base, folder))

    def _packages(self, expander: Expander, use: Token) -> Token | None:
        options = expander.name(expander.stream.optional() or []).replace(" ", "").split(",")
        names = expander.name().replace(" ", "").split(",")
        is_class = "package" not in use.text.lower()
        self._class_options += options if is_class else []
        for name in names:
            short = posixpath.basename(name)
            if short in self.loaded:
                continue
            self.loaded.add(short)
            sources = [stand_in(key) for key, of in _STAND_INS.items() if re.fullmatch(of, short)]
            file = f"{name}.{'cls' if is_class else 'sty'}"
            if not _BUILT_IN.fullmatch(short) and (found := self._find(use, file)):
                sources.append(Source(*found, letters="@", is_style=True))
            for source in sources:
                self.read_style(source, options)
        return Token("\\documentclass", use.place) if use.text.startswith("\\document") else None

    def read_style(self, source: Source, options: list[str] | None = None) -> None:
        """For its definitions alone. What it leaves open is closed."""
        expander = self._expander
        outer = self._options, self._declared, self._at_end, expander.branches[:]
        self._at_end = []
        self._options, self._declared = [*self._class_options, *(options or [])], {}
        with expander.alone(source):
            for _ in range(2):
                while expander.next():
                    pass
                expander.stream.push(self._at_end)
        self._options, self._declared, self._at_end, expander.branches = outer

    def _put_off(self, expander: Expander, use: Token) -> None:
        code = expander.stream.argument()
        if any(expander.branches):
            code = [*use.made(["\\if@undecided"]), *code, *use.made(["\\fi"])]
        if use.text.startswith("\\AtEndOf"):
            self._at_end += code
        else:
            self._hooks.append((code, expander.stream.source.is_style))

    def run_hooks(self) -> None:
        hooks, self._hooks = self._hooks, []
        for code, is_style in hooks:
            source = Source("", "", is_style=is_style)
            source.pending = code[::-1]
            self.read_style(source)

    def _declare(self, expander: Expander, use: Token) -> None:
        name = "*" if expander.stream.take("*") else expander.name()
        self._declared[name] = expander.stream.argument()

    def _process(self, expander: Expander, use: Token) -> None:
        is_default = use.text == "\\ExecuteOptions"
        chosen = expander.name().replace(" ", "").split(",") if is_default else self._options
        expander.insert(use, *(code for name, code in self._declared.items() if name in chosen))

    def _end(self, expander: Expander, use: Token) -> None:
        source = expander.stream.source
        # TeX still reads the rest of the line.
        ends = source.text.find("\n", source.position) if source.place == use.place else 0
        source.text = source.text[: max(ends, source.position)] if ends >= 0 else source.text

    def _if(self, expander: Expander, use: Token) -> None:
        name, then, otherwise = (
            expander.name(),
            expander.stream.argument(),
            expander.stream.argument(),
        )
        if use.text != "\\IfFileExists":
            holds = name in self.loaded
        else:
            # A package is taken to be installed.
            holds = name.endswith(".sty") or bool(self._find(use, name, f"{name}.tex"))
        expander.stream.push(then if holds else otherwise)
