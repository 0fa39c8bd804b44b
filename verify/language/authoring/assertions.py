"""Turning propositions into claims, errata, axioms and derivations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from verify.language.analysis.conditions import conditions
from verify.language.authoring.balancing import shallow
from verify.language.authoring.choices import numbered, shared_choices
from verify.language.authoring.derivations import Derivation
from verify.language.authoring.expressions import Expression, Value, build, exact, unwrap
from verify.language.authoring.gathering import USED_UP, flatten, has_empty_iterator
from verify.language.authoring.history import closed, declared_hypotheses, refuse_means_of_states
from verify.language.authoring.journal import Used, doubts_about, note_reached, noted
from verify.language.authoring.labelled import default_title, printed
from verify.language.authoring.quantifiers import GUESSED
from verify.language.authoring.undefined import require_defined
from verify.language.authoring.wording import doubts
from verify.language.claims import Chain, Claim, NotChecked
from verify.language.errors import NotDifferentiableError, StatementError
from verify.language.operators.leaves import TRUE
from verify.language.statement import Statement, implicit_hypotheses
from verify.language.syntax.node import Node, walk
from verify.language.syntax.storage import TableWriter
from verify.language.unknown import trend
from verify.language.user_family import UserFamily

Propositions: TypeAlias = "Expression | Iterable[Propositions]"
Hints: TypeAlias = "Claim | Expression | Iterable[Hints]"

_SIGNS = {"==": "eq", "=": "eq", "<=": "le", "≤": "le", "<": "lt", ">=": "ge", "≥": "ge", ">": "gt"}
_MOST_EFFORT = 100


def _statement(written: Sequence[Node], given: Sequence[Node]) -> Statement:
    goals, assumed = list(map(closed, written)), [closed(h) for h in given if h is not TRUE]
    for part in (*goals, *assumed):
        refuse_means_of_states(part)
    implicit = implicit_hypotheses(*goals, *assumed) + declared_hypotheses(*written, *given)
    statement = Statement(tuple(dict.fromkeys(implicit + assumed)), tuple(goals))
    try:
        # Definitions unfold on first use, which would otherwise be in an engine.
        for goal in goals:
            conditions(goal)
        for hypothesis in assumed:
            require_defined(hypothesis)
    except NotDifferentiableError as error:
        remedy = "For a convex function with kinks, use closed_convex and its subgradients."
        raise StatementError(f"{error} {remedy}") from None
    return statement


def _trees(items: object) -> list[Node]:
    return [unwrap(item) for item in flatten(items) if not isinstance(item, Claim)]


def _citations(items: object) -> tuple[Claim, ...]:
    cited = tuple(hint for hint in flatten(items) if isinstance(hint, Claim))
    for own in filter(None, (one.unknown for one in cited)):
        raise StatementError(
            f"a claim with find={own} cannot be cited, as {own} has no value until it is run. "
            "State it again with the value that was found."
        )
    return cited


def _unknown(find: object, statement: Statement, families: Sequence[UserFamily]) -> Node:
    if not isinstance(find, Expression):
        raise StatementError(f"find= takes one number from reals or positives, not {find!r}.")
    trend(statement, find.node)
    if any(
        find.node in p.free for one in families for p in (one.formula, *one.given, *one.ensures)
    ):
        raise StatementError(f"a family cannot mention {find}, which is to be found.")
    return find.node


def _printed_citations(items: object) -> tuple[Claim, ...]:
    cited = [one for c in flatten(items) for one in (c.links if isinstance(c, Chain) else [c])]
    for one in cited:
        if not isinstance(one, Claim):
            raise StatementError(f"rests_on lists claims and chains, but got {one!r}.")
    return tuple(dict.fromkeys(cited))


def claim(
    *conclusions: Propositions,
    given: Propositions = (),
    by: Hints = (),
    rests_on: Claim | Chain | Iterable[Claim | Chain] = (),
    find: Expression | None = None,
    label: str | None = None,
    title: str = "",
    note: str = "",
    source: str = "",
    trials: int | None = None,
    effort: float = 1,
    families: UserFamily | Iterable[UserFamily] = (),
) -> Claim:
    """The conclusions hold for all values of the variables that meet the hypotheses `given`.

    `by` lists claims to cite, propositions to prove first, and points or squares to try.
    `rests_on` records what the printed proof cites, for the report. No proof here may use it.
    `find` names an unknown constant. The claim is then made of the best value that is found.
    `label` ties it to that statement of the paper that its file has read.
    `trials` lowers the default number of trials, for a claim whose trials are slow.
    `effort` scales the budget of proof search, which a claim beyond its reach would use up.
    `families` are drawn in trials beside the built-in ones; see `family`.
    """
    if trials is not None and (type(trials) is not int or trials < 1):
        raise StatementError(f"trials must be a whole number from 1, not {trials!r}.")
    if type(effort) not in {int, float} or not 0 < effort <= _MOST_EFFORT:
        raise StatementError(f"effort must be above 0 and at most {_MOST_EFFORT}, not {effort!r}.")
    drawn = tuple(flatten(families))
    if not all(isinstance(one, UserFamily) for one in drawn):
        raise StatementError(f"families are made by family(...), but got {families!r}.")
    if any(isinstance(part, Claim | Chain) for part in flatten([conclusions, given])):
        raise StatementError("a claim is cited with by=. Only propositions are stated or given.")
    written = [_trees(conclusions), _trees(given), _trees(by)]
    roots = [node for group in written for node in group]
    noted(Used((*roots, *(part for one in drawn for part in one.given + one.ensures))))
    note_reached()
    final = numbered(*written)
    goals, assumed, hints = ([shallow(final[node]) for node in group] for group in written)
    statement = _statement(goals, assumed)
    warnings = [*filter(None, map(GUESSED.get, walk(*roots))), *doubts(statement)]
    warnings += [*shared_choices(statement), *doubts_about(set(walk(*roots)))]
    groups = {"its conclusions": conclusions, "given=": given, "by=": by, "families=": families}
    for name, items in groups.items():
        if has_empty_iterator(items):
            warnings.append(f"an iterator in {name} gave nothing. {USED_UP}")
    where = printed(label, written[0])
    stated = Claim(
        statement,
        cites=_citations(by),
        unknown=None if find is None else _unknown(find, statement, drawn),
        rests_on=_printed_citations(rests_on),
        hints=tuple(map(closed, hints)),
        printed=where,
        title=default_title(title, where),
        note=str(note),
        source=str(source),
        trials=trials,
        effort=effort,
        families=drawn,
        warnings=tuple(dict.fromkeys(warnings)),
    )
    return noted(stated)


def erratum(
    *conclusions: Propositions,
    repair: Claim | None = None,
    witness: Mapping[Any, Any] | None = None,
    boundary: Expression | Sequence[Expression] = (),
    **options: Any,
) -> Claim:
    """A printed claim that is expected to be false. It also takes the options of `claim`.

    `witness` pins a counterexample, which is certified again at each run. `boundary` names
    variables along which to find where the failure begins.
    """
    stated = claim(*conclusions, **options)
    if repair is not None and not isinstance(repair, Claim):
        raise StatementError(f"a repair is a claim, not {repair!r}.")
    if witness and not isinstance(witness, Mapping):
        raise StatementError(f"a witness gives values by name, as in {{x: 1}}, not {witness!r}.")
    pinned = witness and {_name_in(stated, key): _pinned(value) for key, value in witness.items()}
    along = tuple(_name_in(stated, variable) for variable in flatten(boundary))
    return _amended(stated, kind="erratum", repair=repair, witness=pinned, boundary=along)


def axiom(*conclusions: Propositions, **options: Any) -> Claim:
    """A fact taken on trust, with the options of `claim`. A proof that cites it is conditional."""
    return _amended(claim(*conclusions, **options), kind="axiom")


def _amended(stated: Claim, **changes: Any) -> Claim:
    if stated.unknown is not None:
        raise StatementError(f"find={stated.unknown} is for a claim, not an erratum or an axiom.")
    noted(Used((stated,)))
    return noted(replace(stated, **changes))


def _name_in(stated: Claim, key: object) -> str:
    names = [variable.name for variable in stated.statement.variables]
    if str(key) not in names:
        raise StatementError(
            f"{key} is not a variable of this claim, which has {', '.join(names)}."
        )
    return str(key)


def _pinned(value: Any) -> Any:
    """A variable's own value may also be a closed form, such as pi / 2."""
    node = value.node if isinstance(value, Expression) else None
    if node is None or node.op == "number" or node.free or node.shape:
        return _stored(value)
    table = TableWriter()
    table.add(node)
    return {"text": str(node), "terms": table.rows}


def _stored(value: Any) -> Any:
    """A witness value as results.json holds it: numbers become exact strings."""
    if isinstance(value, Mapping):
        return {str(key): _stored(item) for key, item in value.items()}
    if isinstance(value, str):
        try:
            return str(Fraction(value))
        except (ValueError, ZeroDivisionError):
            return value  # the name of a family
    if isinstance(value, Expression):
        if value.node.op != "number":
            raise StatementError(f"a witness holds rational numbers, not {value}.")
        return str(value.node.data)
    return [_stored(item) for item in value] if isinstance(value, Iterable) else str(exact(value))


def _links(lines: Sequence[Value | str]) -> list[Expression]:
    if len(lines) == 1 and isinstance(lines[0], Derivation):
        noted(Used((lines[0].node,)))
        return list(map(Expression, lines[0].links))
    values, signs = lines[::2], lines[1::2]
    if len(lines) < 3 or len(lines) % 2 == 0 or not all(str(sign) in _SIGNS for sign in signs):
        raise StatementError(
            'a chain alternates values and signs, as in chain(a, "==", b, "<=", c), or is one '
            'display, as in chain(paper["eq:3"]).'
        )
    return [build(_SIGNS[str(sign)], *values[k : k + 2]) for k, sign in enumerate(signs)]


def chain(
    *lines: Value | str,
    false_links: Sequence[int] = (),
    repair: Claim | None = None,
    title: str = "",
    note: str = "",
    source: str = "",
    **options: Any,
) -> Chain:
    """A derivation as printed: `chain(a, "==", b, "<=", c)`. Each link is checked on its own.

    It may also be one display, from `tex` or a paper. Links count from 1; those in `false_links`
    are errata, with this `repair`. Other options are those of `claim`.
    """
    relations, false_links = _links(lines), flatten(false_links)
    if not set(false_links) <= set(range(1, len(relations) + 1)):
        raise StatementError(f"false_links must be among 1 to {len(relations)}, not {false_links}.")
    title = default_title(title, printed(options.get("label")))
    links = [
        (partial(erratum, repair=repair) if place in false_links else claim)(
            relation,
            title=f"{title}, link {place}" if title else f"Link {place}",
            **options,
        )
        for place, relation in enumerate(relations, start=1)
    ]
    return noted(Chain(tuple(links), title, note, source))


def not_checked(
    title: str = "", reason: str | None = None, *, source: str = "", label: str | None = None
) -> NotChecked:
    """A visible entry for a statement that has no claim. With a `label`, it needs no title."""
    where = printed(label)
    if reason is None:
        raise StatementError("not_checked takes a title or a label, and a reason.")
    return noted(NotChecked(default_title(title, where), reason, source, where))
