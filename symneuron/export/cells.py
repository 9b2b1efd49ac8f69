"""Python source that states a theorem and checks its lines again, for a notebook that stands on its own."""

import re
from collections.abc import Iterable, Iterator

from symneuron.derivation import Derivation, Erratum, Instance, Proof, Theorem
from symneuron.notation import keyword, latex, read
from symneuron.terms import Term, op
from symneuron.verdict import Verdict

IMPORTS = "from symneuron import Derivation, theorem, verify"
_METHODS = {op.EQ: "eq", op.LE: "le", op.LT: "lt", op.GE: "ge", op.GT: "gt", op.APPROX: "approx"}


def quoted(text: str) -> str:
    is_plain = text.isprintable() and '"' not in text and not text.endswith("\\")
    return ("r" * ("\\" in text) + f'"{text}"') if is_plain else repr(text)


def call(function: str, *arguments: str | Term, given: Iterable[Term] = ()) -> str:
    """A call with these texts and formulas, on one line if they fit."""
    written = [quoted(a if isinstance(a, str) else latex(a)) for a in arguments]
    if hypotheses := [quoted(latex(hypothesis)) for hypothesis in given]:
        short = f"given=[{', '.join(hypotheses)}]"
        written.append(
            short if len(short) < 100 else "given=[\n" + "".join(f"        {h},\n" for h in hypotheses) + "    ]"
        )
    line = f"{function}({', '.join(written)})"
    return line if len(line) <= 100 else f"{function}(\n" + "".join(f"    {argument},\n" for argument in written) + ")"


class Program:
    """The cells of one notebook. Each theorem is defined once, before the first one that cites it."""

    def __init__(self) -> None:
        self._names: dict[Theorem, str] = {}

    def check(self, item: object) -> str:
        """Code that fails unless the item holds; none for an item that claims nothing."""
        if isinstance(item, Erratum | Verdict):
            return call("verify", item.claim, given=item.given)
        if isinstance(item, Derivation):
            item = item.theorem("derivation")
        if not isinstance(item, Theorem):
            return ""
        definitions = list(self._definitions(item))
        return "\n\n".join([*definitions, "assert {0}, {0}.failure".format(self._names[item])])

    def _definitions(self, theorem: Theorem) -> Iterator[str]:
        if theorem in self._names:
            return
        proof = theorem.proof
        for use in (use for line in proof.all_lines() for use in line.uses):
            yield from self._definitions(use.theorem)
        name = keyword(re.sub(r"\W", "_", theorem.name, flags=re.ASCII))
        while name in ("Derivation", "theorem", "verify", "d", *self._names.values()) or re.fullmatch(
            r"d(_\d+)+", name
        ):
            name += "_"
        self._names[theorem] = name
        start = proof.claim.args[0] if proof.claim.op in _METHODS else None
        body = "".join(f"\n    {line}" for line in self._body(proof, "d", start))
        decorator = call("@theorem", theorem.title, proof.claim, given=proof.given)
        yield f"{decorator}\ndef {name}(d):{body}" if body else f"{decorator}\ndef {name}(): ..."

    def _body(self, proof: Proof, d: str, start: Term | None) -> Iterator[str]:
        for line in proof.lines:
            written = [quoted(latex(line.right if line.relation else line.statement))]
            written += [quoted(line.reason)] * bool(line.reason)
            written += [f"using=[{', '.join(map(self._cited, line.uses))}]"] * bool(line.uses)
            if line.relation and not line.continues and line.left is not start:
                yield f"{d}.start({quoted(latex(line.left))})"
            yield f"{d}.{_METHODS.get(line.statement.op, 'have')}({', '.join(written)})"
            start = None
        if proof.cases:
            names = [f"{d}_{k}" for k, _ in enumerate(proof.cases, 1)]
            yield f"{', '.join(names)} = {d}.cases({', '.join(quoted(latex(case.condition)) for case in proof.cases)})"
            for name, case in zip(names, proof.cases, strict=True):
                yield from self._body(case.proof, name, start)

    def _cited(self, use: Instance) -> str:
        values = ", ".join(f"{name}={quoted(_text(value))}" for name, value in use.values)
        return self._names[use.theorem] + (f".at({values})" if values else "")


def _text(value: object) -> str:
    return str(value) if isinstance(value, str | int) else latex(read(value).claim)
