r"""Text and SymPy to terms, and back.

>>> claim = parse("relu(x) - relu(-x) = x")
>>> print(latex(claim))
\mathrm{ReLU}(x) - \mathrm{ReLU}(-x) = x
>>> plain(parse(r"\frac{\partial L}{\partial w_i} \neq \sigma(z)^2"))
'∂L/∂wᵢ ≠ σ(z)²'
"""

from symneuron.notation.names import keyword
from symneuron.notation.printing import latex, plain
from symneuron.notation.reading import Reading, learn, parse, read, readings
from symneuron.notation.scope import Ambiguity, Scope

__all__ = ["Ambiguity", "Reading", "Scope", "keyword", "latex", "learn", "parse", "plain", "read", "readings"]
