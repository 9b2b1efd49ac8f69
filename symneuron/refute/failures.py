"""The ways in which a term can fail to have a value at a point."""

from symneuron.errors import SymneuronError


class NoValue(SymneuronError):
    """The evaluator has no value to give."""


class Undefined(NoValue):
    """The term is certainly undefined at this point."""


class Undecided(NoValue):
    """The evaluator cannot tell the value, nor whether there is one."""


class Imprecise(Undecided):
    """Undecided at this precision; more bits may settle it."""


class TooLong(Undecided):
    """Undecided within the work allowed; more may settle it."""
