from knnstudio.course.handout import handout_pages
from knnstudio.engine.progress import drain
from tests.course.samples import small_course


def test_answers_and_reasons_follow_the_last_step_and_a_question_gives_nothing_away():
    pages = drain(handout_pages(small_course()))
    steps, answers = pages[:6], pages[6:]
    assert steps[2].texts == ("Two ends.", "**Question:** Which wins?", "(A) Few", "(B) Many")
    assert steps[2].note.endswith("the answer is on page 8")
    assert answers[1].heading == "Answer to page 3: Two moons"
    assert answers[1].texts == ("Which wins?", "**Answer:** (A) Few", "Too smooth.")
    assert answers[2].texts[1] == "**Answer:** 112"
    assert (steps[1].view_state.hidden, answers[0].view_state.hidden) == (("-test", "-cv"), ())
    assert steps[0].values["k"] == 3
