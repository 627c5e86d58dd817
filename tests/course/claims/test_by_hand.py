import math

import pytest

from tests.course.claims.shown import Shown


def test_the_first_step_shows_seven_rows_and_a_query():
    shown = Shown("by-hand", 1)
    assert (shown.value("hand.n"), shown.value("hand.query")) == (7, "(5, 2)")


def test_the_distance_to_row_1_is_the_root_of_5():
    shown = Shown("by-hand", 2)
    assert shown.value("hand.first_arithmetic") == "√((5 − 3)² + (2 − 1)²)"
    assert shown.value("hand.first_distance") == pytest.approx(math.sqrt(5))
    assert shown.solution.accepts(2.2) and not shown.solution.accepts(3)


def test_sorting_puts_an_orange_row_first():
    shown = Shown("by-hand", 3)
    assert (shown.value("hand.nearest_row"), shown.value("hand.nearest_target")) == (2, "Orange")


def test_the_neighbourhood_is_everything_within_its_radius():
    shown = Shown("by-hand", 4)
    working = shown.lab("working")
    assert shown.value("hand.neighbours") == "2, 5 and 1"
    assert ((working.distance <= shown.value("hand.radius")) == (working.weight > 0)).all()


def test_the_vote_overrules_the_nearest_row():
    shown = Shown("by-hand", 5)
    assert (shown.solution.text, shown.value("hand.prediction k=1")) == ("Blue", "Orange")
    assert shown.value("hand.share") == pytest.approx(2 / 3)


def test_three_tied_rows_share_the_last_place():
    shown = Shown("by-hand", 6)
    assert (shown.value("hand.tied"), shown.value("hand.tied_share")) == (3, "1/3")


def test_regression_takes_the_mean():
    shown = Shown("by-hand", 7)
    assert shown.lab("working").tally[1][1] == "(18 + 11 + 10) / 3 = 13"
    assert shown.solution.accepts(13) and not shown.solution.accepts(12)
