"""A query that is split into cases keeps each of its models."""

import pytest

from verifier.options import Options
from verifier.smt import Answer, Solver
from verifier.smt.case_split import by_cases
from verifier.terms import FALSE, any_of, integer, shift_left, shift_right, variable

X, C, K = variable("x", 0, 2**64 - 1), variable("c", 0, 2**64 - 1), variable("k", 0, 63)
POWER = shift_left(integer(1), K)


def test_a_division_by_a_power_of_two_folds():
    assert by_cases([shift_right(X, K) != X // POWER])[0] is FALSE
    assert by_cases([any_of(1 << at == C for at in range(64)), X % C >= C])[0] is FALSE


@pytest.mark.parametrize(
    "query",
    [
        [X // POWER == 1, X == 2**63],
        [X // POWER == 3, X == 3],
        [(C == 2) | (C == 4), X // C == 1, X == 7],
        [(C == 2) | (X == 4), X // C == 4, X < 8],
        [(C == 2) | (C == X + 4), X // C == 0, X > 8],
    ],
    ids=range(5),
)
def test_no_case_is_left_out(query):
    assert Solver(Options()).check(query, 5).answer is Answer.SAT
