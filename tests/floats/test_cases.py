"""Every faulty implementation is caught, with a witness that shows the fault again, and no good one is."""

import numpy as np
import pytest

from symneuron import check_float
from tests.floats import cases, further_cases, thin_cases

ALL = [*cases.CASES, *further_cases.CASES, *thin_cases.CASES]


@pytest.mark.parametrize("case", [case for case in ALL if case.good], ids=lambda case: case.name)
def test_no_false_alarm(case):
    assert check_float(case.formula, case.implementation, case.given, case.dtype, effort=0.4)


@pytest.mark.parametrize("case", [case for case in ALL if not case.good], ids=lambda case: case.name)
def test_the_fault_is_found(case, unlogged):
    failure = check_float(case.formula, case.implementation, case.given, case.dtype).failure
    assert failure is not None
    assert failure.ulps > failure.allowed
    with np.errstate(all="ignore"):
        again = np.asarray(case.implementation(**failure.inputs))[failure.index]
    assert np.array_equal(again, failure.got, equal_nan=True)
