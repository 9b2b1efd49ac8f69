"""Every spelling that is read, and what it stands for."""

from symneuron.notation.names import GREEK
from symneuron.terms import op


def _spellings(table: dict[str, str]) -> dict[str, str]:
    return {spelling: meant for meant, spellings in table.items() for spelling in spellings.split()}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# The kind of token that each sign makes.
SIGNS = _spellings(
    {
        "+": "+",
        "-": "- − – — ‐ ‑",
        "*": r"* \ast ∗ @ \star",
        "times": r"\times ×",
        "cdot": r"\cdot · ⋅ ∙ • \cdotp \bullet \centerdot",
        "/": r"/ \div ÷ ∕ ⁄ \slash",
        "odot": r"\odot ⊙ .*",
        "circ": r"\circ ∘",
        "mod": r"\bmod \mod",
        "^": "^ **",
        "_": r"_ \_",
        "'": r"' ′ ’ \prime",
        "top": r"\top \intercal ⊤ ⊺",
        "!": "!",
        "%": r"% \%",
        "=": "= ==",
        "!=": r"!= <> ≠ \ne \neq \not=",
        "<": r"< \lt",
        ">": r"> \gt",
        "<=": r"<= =< ≤ ⩽ \le \leq \leqslant \leqq",
        ">=": r">= ≥ ⩾ \ge \geq \geqslant \geqq",
        "approx": r"\approx ≈ ~= \thickapprox \approxeq",
        ":=": r":= ≔ ≜ \coloneqq \coloneq \triangleq \doteq",
        "=:": r"=: \eqqcolon",
        "equiv": r"\equiv ≡",
        "in": r"\in ∈",
        "notin": r"\notin ∉",
        "to": r"\to \rightarrow \longrightarrow -> →",
        "from above": r"\downarrow \searrow ↓",
        "from below": r"\uparrow \nearrow ↑",
        "implies": r"\implies \Rightarrow \Longrightarrow => ==> ⇒ ⟹",
        "if": r"\impliedby \Leftarrow \Longleftarrow ⇐",
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow <=> ⇔ ⟺",
        "and": r"\land \wedge ∧ && \&",
        "or": r"\lor \vee ∨",
        "not": r"\neg \lnot ¬ \not",
        "forall": r"\forall ∀",
        "exists": r"\exists \nexists ∃",
        "(": r"( \lparen",
        ")": r") \rparen",
        "[": r"[ \lbrack",
        "]": r"] \rbrack",
        "{": "{",
        "}": "}",
        r"\{": r"\{ \lbrace",
        r"\}": r"\} \rbrace",
        "⟨": r"\langle ⟨ 〈",
        "⟩": r"\rangle ⟩ 〉",
        "⌊": r"\lfloor ⌊",
        "⌋": r"\rfloor ⌋",
        "⌈": r"\lceil ⌈",
        "⌉": r"\rceil ⌉",
        "|": r"| \vert \arrowvert",
        "‖": r"\| \Vert ‖ ∥",
        r"\lvert": r"\lvert",
        r"\rvert": r"\rvert",
        r"\lVert": r"\lVert",
        r"\rVert": r"\rVert",
        ",": ",",
        ";": ";",
        ":": r": \colon",
        ".": ".",
        "&": "&",
        "row": r"\\ \cr",
        "quad": r"\quad \qquad",
        "dots": r"\dots \ldots \cdots \dotsb \dotsc \dotsm \vdots \ddots ... … ⋯ ⋮",
        "infinity": r"\infty ∞",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
        "over": r"\over",
        "binom": r"\binom \dbinom \tbinom",
        "choose": r"\choose",
        "sqrt": r"\sqrt √",
        "sum": r"\sum ∑",
        "prod": r"\prod ∏",
        "int": r"\int ∫",
        "lim": r"\lim",
        "partial": r"\partial ∂",
        "nabla": r"\nabla ∇ \triangledown \bigtriangledown",
        "bold": r"\mathbf \boldsymbol \bm \vec \pmb \bold \mathbfit \overrightarrow \symbf",
        "font": r"\mathcal \mathscr \mathbb \mathbbm \mathds \Bbb \mathfrak",
        "accent": r"\hat \widehat \bar \overline \tilde \widetilde \dot \ddot \check \underline \breve \acute "
        r"\overleftarrow",
        "wrapper": r"\boxed \underbrace \overbrace \cancel \mathop \mathrel \mathbin \smash \ensuremath \substack "
        r"\mathrm \mathit \mathsf \mathtt \mathnormal \operatorname",
        "stacked": r"\stackrel \overset \underset",
        # These are read, but have no meaning here.
        "foreign relation": r"\sim \simeq \cong \propto \leftarrow \gets \longleftarrow \mapsto \longmapsto \mid \ll "
        r"\gg \subset \subseteq \supset \supseteq \subsetneq \succ \succeq \prec \preceq \succcurlyeq \perp \bot \ni "
        r"\parallel \lesssim \gtrsim \asymp \leftrightarrow \nmid \models \Vdash \rightsquigarrow \nsim "
        r"\lessapprox \gtrapprox += -= *= <- ← ↦ ∼ ∝ ≃ ≅ ≪ ≫ ⊂ ⊆ ⪰ ≻ ⊥ ∣",
        "foreign operator": r"\otimes \oplus \ominus \oslash \cup \cap \setminus \backslash \circledast \diamond "
        r"\pmod ⊗ ⊕ ∪ ∩",
        "plus or minus": r"\pm \mp ± ∓",
        "foreign prefix": r"\bigcup \bigcap \bigoplus \bigotimes \iint \iiint \oint \limsup \liminf \# # \angle",
        "foreign": r"\emptyset \varnothing ∅ \square \Box \blacksquare \dagger \triangle \aleph \checkmark ?",
    }
)
LAYOUT = _set(
    r"\limits \nolimits \displaystyle \textstyle \scriptstyle \scriptscriptstyle \nonumber \notag \! \/ \hline \small "
    r"\large \Large \LARGE \huge \Huge \normalsize \footnotesize \tiny \strut \mathstrut \allowbreak \hfill \rm \it $"
)
SPACES = _set(r"\, \; \: \> ~ \thinspace \medspace \thickspace \enspace \space")
OPENERS = frozenset(["(", "[", "{", r"\{", "⟨", "⌊", "⌈", r"\lvert", r"\lVert", "begin", r"\left."])
CLOSERS = frozenset([")", "]", "}", r"\}", "⟩", "⌋", "⌉", r"\rvert", r"\rVert", "end", r"\right."])
COMPARISONS = {"=": op.EQ, "!=": op.NE, "<": op.LT, "<=": op.LE, ">": op.GT, ">=": op.GE}
COMPARISONS |= {"approx": op.APPROX, ":=": op.DEFINE, "equiv": op.EQ}
RELATIONS = frozenset([*COMPARISONS, "=:", "in", "notin", "to", "from above", "from below", "foreign relation"])

# Words that join statements. English and Italian; "_" stands for a space.
PHRASES = _spellings(
    {
        "if": "if when whenever for where with provided given se per quando con dove",
        "otherwise": "otherwise else elsewhere o.w o/w altrimenti altrove",
        "and": "and",
        "or": "or oppure",
        "not": "not",
        "implies": "implies then",
        "iff": "iff if_and_only_if",
        "forall": "forall for_all for_every for_each for_any per_ogni",
        "true": "true True",
        "false": "false False",
    }
)
WORD_SIGNS = _spellings(
    {
        "sum": "sum",
        "prod": "prod",
        "int": "int",
        "lim": "lim",
        "in": "in",
        "mod": "mod",
        "infinity": "oo infty infinity inf",
        "nabla": "nabla",
        "partial": "partial",
    }
)

# Functions, by their spelling in lower case: an operator, or the name of a CALL.
FUNCTIONS: dict[str, int | str] = {
    **{"ln": op.LOG, "sigmoid": op.SIGMOID, "logistic": op.SIGMOID, "expit": op.SIGMOID, "sigm": op.SIGMOID},
    **{"tanh": op.TANH, "erf": op.ERF, "sin": op.SIN, "cos": op.COS, "arctan": op.ATAN, "atan": op.ATAN},
    **{"relu": op.RELU, "abs": op.ABS, "max": op.MAX, "min": op.MIN, "floor": op.FLOOR, "factorial": op.FACTORIAL},
    **{"norm": op.NORM, "transpose": op.TRANSPOSE},
    **{
        name: name for name in _set("sqrt root exp log softplus logit silu mish gelu erfc sinh cosh sech artanh arsinh")
    },
    **{name: name for name in _set("tan sec arcsin arccos sign ceil clip binom indicator tr det diag softmax")},
    **{name: name for name in _set("logsumexp log2 log10 log1p expm1 cot csc coth")},
    **_spellings({"artanh": "atanh arctanh", "arsinh": "asinh arcsinh", "arcsin": "asin", "arccos": "acos"}),
    **_spellings({"sign": "sgn", "silu": "swish", "tr": "trace", "logsumexp": "lse", "clip": "clamp"}),
    **_spellings({"binom": "binomial", "ceil": "ceiling"}),
    **{"maximum": op.MAX, "minimum": op.MIN, "pow": op.POW},
}
# Well-known names without a definition here. Reading them as arbitrary functions would refute true claims.
FOREIGN_FUNCTIONS = _set(
    "arg argmax argmin sup inf pr prob var cov corr std bias kl rank dim ker span vec mean median mode avg lg gcd lcm "
    "deg round elu selu celu prelu leakyrelu lrelu mish relu6 hardtanh softsign softmin logsoftmax step heaviside "
    "sinc arcosh arccosh acosh cbrt re im proj prox dom sat maximize minimize bernoulli uniform normal poisson "
    "dropout layernorm batchnorm concat diff grad len eig adj cond dot inv"
)
# Runs of letters that are one name, though short enough to pass for a product.
WORDS = _set(
    "net out err eps lr obj acc act val pred BCE MSE MAE RMSE SSE RSS TSS NLL ELBO SNR KL TP FP TN FN TPR FPR std var "
    "avg dim num cost Var Cov Pr bce mse mae nll"
)
LABELS = _set("in out old new max min init sum tr val opt ML LS CE")
LETTERS = {character: f"\\{name}" for name, character in GREEK.items()} | {"µ": r"\mu", "∆": r"\Delta"}
