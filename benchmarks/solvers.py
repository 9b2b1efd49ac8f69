"""Timing one solver on one problem, in a forked child: libraries are warm, and no earlier problem is cached.

Each solver does its untimed preparation and returns the work to be timed. For Z3 and cvc5 that is parsing and solving,
for SymPy `doit` and `simplify`, and for symneuron all of `verify`. A deep graph cannot be sent to a fresh process
cheaply, so unlike the package, this needs `fork`.
"""

import multiprocessing
import signal
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from typing import NamedTuple

import cvc5
import sympy as sp
import z3
from sympy.core.cache import clear_cache

from benchmarks.families import Problem
from benchmarks.smtlib import Script, fold, head, to_smtlib
from symneuron import relu, verify

LIMIT_S = 5.0
PREPARATION_LIMIT_S = 60


class Result(NamedTuple):
    status: str  # proved, refuted, unknown, timeout or error
    seconds: float  # of CPU time, so that a busy machine counts against nobody

    def is_right(self, problem: Problem) -> bool:
        return self.status == ("proved" if problem.truth else "refuted")


def verdict(answer: str, script: Script) -> str:
    if answer not in ("sat", "unsat", "unknown"):
        raise RuntimeError(answer)
    if answer == "unsat":
        return "proved"
    return "refuted" if answer == "sat" and script.exact else "unknown"


def prepare_z3(problem: Problem) -> Callable[[], str]:
    script, context = to_smtlib(problem), z3.Context()
    z3.Z3_eval_smtlib2_string(context.ref(), "")  # Starts the interpreter off the clock.
    return lambda: verdict(z3.Z3_eval_smtlib2_string(context.ref(), script.text).strip(), script)


def prepare_cvc5(problem: Problem) -> Callable[[], str]:
    script, solver = to_smtlib(problem), cvc5.Solver(cvc5.TermManager())
    solver.setOption("incremental", "false")  # Incremental mode turns off some preprocessing.
    parser = cvc5.InputParser(solver)

    def solve() -> str:
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script.text, "problem")
        output = ""
        while not (command := parser.nextCommand()).isNull():
            output += command.invoke(solver, parser.getSymbolManager())
        return verdict("unknown" if output.startswith("unknown") else output.strip(), script)

    return solve


def by_cases(node: sp.Basic, args: list[sp.Basic]) -> sp.Basic:
    """Rebuild a node with evaluation on, and with any kink written as a Piecewise."""
    if head(node) == "relu":
        return sp.piecewise_fold(sp.Piecewise((args[0], args[0] >= 0), (0, True)))
    if head(node) in ("abs", "max", "min"):
        return sp.piecewise_fold(node.func(*args, evaluate=False).rewrite(sp.Piecewise))
    if head(node) == "derivative":
        return node.func(*args).doit()
    return node.func(*args) if args else node


def prepare_sympy(problem: Problem) -> Callable[[], str]:
    claim, given, _ = problem
    clear_cache()

    def solve() -> str:
        gap = fold(claim.lhs, by_cases) - fold(claim.rhs, by_cases)
        region = sp.true
        for hypothesis in given:
            if hypothesis.is_Equality:
                symbol = min(hypothesis.free_symbols, key=str)
                (value,) = sp.solve(hypothesis.doit(), symbol)
                gap = gap.subs(symbol, value)
            else:
                region &= hypothesis
        if gap.has(sp.Piecewise):
            gap = sp.piecewise_fold(sp.Piecewise((sp.piecewise_fold(gap), region), (0, True)))
        answer = claim.func(sp.simplify(gap), 0)
        if answer.is_Relational and not claim.is_Equality:
            answer = sp.simplify(answer)
        return "proved" if answer is sp.true else "refuted" if answer is sp.false else "unknown"

    return solve


def prepare_symneuron(problem: Problem) -> Callable[[], str]:
    return lambda: verify(problem.claim, problem.given, LIMIT_S).status.value


SOLVERS = {"symneuron": prepare_symneuron, "Z3": prepare_z3, "cvc5": prepare_cvc5, "SymPy": prepare_sympy}


def warm_ups() -> Iterator[Problem]:
    u = sp.Symbol("warm_up", real=True)
    yield Problem(sp.Eq(relu(u) - relu(-u), u, evaluate=False))
    yield Problem(sp.Eq(sp.Derivative(sp.log(1 + sp.exp(u)), u), 1 - 1 / (1 + sp.exp(u))))


def run_child(name: str, problem: Problem, pipe: Connection) -> None:
    # An unhandled SIGPROF ends the process even in the middle of a solver's C++.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, PREPARATION_LIMIT_S)
    for warm_up in warm_ups():
        SOLVERS[name](warm_up)()
    solve = SOLVERS[name](problem)
    pipe.send("ready")
    signal.setitimer(signal.ITIMER_PROF, LIMIT_S)
    # An armed CPU timer makes the process clock tick coarsely; the thread clock stays fine.
    start = time.thread_time()
    try:
        status = solve()
    except Exception:
        status = "error"
    pipe.send(Result(status, time.thread_time() - start))


def time_solver(name: str, problem: Problem) -> Result:
    """A failure in preparation is the benchmark's and not the solver's, so it raises."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=run_child, args=(name, problem, sender))
    child.start()
    sender.close()
    ready = False
    try:
        ready = receiver.recv() == "ready"
        return receiver.recv() if receiver.poll(20 * LIMIT_S) else Result("error", LIMIT_S)
    except EOFError:
        child.join()
        if not ready:
            raise RuntimeError(f"could not prepare the problem for {name}") from None
        return Result("timeout" if child.exitcode == -signal.SIGPROF else "error", LIMIT_S)
    finally:
        child.kill()
        child.join()
        receiver.close()
