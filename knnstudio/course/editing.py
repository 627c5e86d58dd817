"""Changing a course's outline. Each function returns the new course, and the position to select in it."""

import uuid
from dataclasses import replace
from typing import Any

from knnstudio.course.course import Chapter, Course, Lesson, Step, StepRef

Part = Course | Chapter | Lesson | Step
# The indices of a chapter, of a lesson in it and of a step in that, as far as they go. () is the course.
Position = tuple[int, ...]
Edited = tuple[Course, Position]

CHAPTER, LESSON, STEP = 1, 2, 3  # the lengths of their positions
_CHILDREN = {Course: "chapters", Chapter: "lessons", Lesson: "steps"}


def children(part: Part) -> tuple[Part, ...]:
    return () if isinstance(part, Step) else getattr(part, _CHILDREN[type(part)])


def part_at(course: Course, position: Position) -> Part:
    return children(part_at(course, position[:-1]))[position[-1]] if position else course


def positions(part: Part, start: Position = ()) -> list[Position]:
    """The part's own position and those of all within it, in teaching order."""
    within = (positions(child, (*start, index)) for index, child in enumerate(children(part)))
    return [start, *(position for each in within for position in each)]


def step_ref(course: Course, position: Position) -> StepRef:
    """The step at this position, or else the first one within it."""
    chapter, lesson, step = (*position, 0, 0, 0)[:STEP]
    return StepRef(course.chapters[chapter].lessons[lesson].name, step)


def position_of(course: Course, ref: StepRef) -> Position:
    return next(at for at in _level(course, STEP) if step_ref(course, at) == ref)


def wrapped(step: Step, level: int) -> Part:
    """The step as it is, or as all of a new lesson or chapter."""
    # A random name, so that a study from this lesson is never taken for one of another course.
    lesson = Lesson(f"lesson-{uuid.uuid4().hex[:8]}", "New lesson", (step,))
    parts: dict[int, Part] = {STEP: step, LESSON: lesson, CHAPTER: Chapter("New chapter", (lesson,))}
    return parts[level]


def changed(course: Course, position: Position, **fields: Any) -> Edited:
    return _without_unused_data(_changed(course, position, **fields)), position


def added(course: Course, selected: Position, step: Step, level: int) -> Edited:
    """Add a step, or a lesson or a chapter with that step, after what is selected."""
    *parent, index = [at for at in _level(course, level) if at[: len(selected)] == selected[:level]][-1]
    return _spliced(course, tuple(parent), index + 1, 0, wrapped(step, level)), (*parent, index + 1)


def can_remove(course: Course, position: Position) -> bool:
    return len(_level(course, len(position))) > 1


def removed(course: Course, position: Position) -> Edited:
    """A lesson or a chapter goes with the last thing in it."""
    parent, index = position[:-1], position[-1]
    left = len(children(part_at(course, parent))) - 1
    if not left:
        return removed(course, parent)
    return _without_unused_data(_spliced(course, parent, index, 1)), (*parent, min(index, left - 1))


def can_move(course: Course, position: Position, by: int) -> bool:
    level = _level(course, len(position))
    return 0 <= level.index(position) + by < len(level)


def moved(course: Course, position: Position, by: int) -> Edited:
    """One place up (−1) or down (1). From either end of its lesson or chapter, it goes into the next one."""
    part, parent, level = part_at(course, position), position[:-1], _level(course, len(position))
    rank = level.index(position) + by
    new_parent, index = level[rank][:-1], level[rank][-1]
    if new_parent == parent:
        return _spliced(_spliced(course, parent, position[-1], 1), parent, index, 0, part), level[rank]
    course, _ = removed(_spliced(course, new_parent, index + (by < 0), 0, part), position)
    return course, _level(course, len(position))[rank - by]


def _level(course: Course, level: int) -> list[Position]:
    return [position for position in positions(course) if len(position) == level]


def _changed(course: Course, position: Position, **fields: Any) -> Course:
    if not position:
        return replace(course, **fields)
    return _spliced(course, position[:-1], position[-1], 1, replace(part_at(course, position), **fields))


def _spliced(course: Course, parent: Position, start: int, count: int, *parts: Part) -> Course:
    """With `parts` in place of `count` of the parent's children."""
    owner = part_at(course, parent)
    old = children(owner)
    return _changed(course, parent, **{_CHILDREN[type(owner)]: (*old[:start], *parts, *old[start + count :])})


def _without_unused_data(course: Course) -> Course:
    used = {step.data.get("stored") for step in course.steps.values()}
    return replace(course, stored={key: dataset for key, dataset in course.stored.items() if key in used})
