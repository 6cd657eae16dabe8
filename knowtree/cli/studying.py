"""Review cards in the terminal."""

import sys
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

import typer

from knowtree.cli.options import Json, Kb
from knowtree.cli.running import opened

if TYPE_CHECKING:
    from knowtree import KnowledgeBase
    from knowtree.shared.study import Lesson, StudyCard

app = typer.Typer()

_UNITS = (("y", 365 * 86400), ("mo", 30 * 86400), ("d", 86400), ("h", 3600), ("min", 60))


@app.command()
def review(
    document: Annotated[str | None, typer.Option(metavar="DOC", help="Only this document's cards.")] = None,
    topic: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this topic's, by name or id.")
    ] = None,
    new: Annotated[int, typer.Option(min=0, metavar="N", help="The most new cards to take.")] = 20,
    kb: Kb = "default",
    json: Json = False,
) -> None:
    """Review the cards that are due, and learn new ones. With --json, only print what is next."""
    from knowtree.cli import show

    with opened(kb) as base:
        if json:
            show.as_json(base.lesson(document=document, topic=topic, new=new > 0))
        else:
            _Sitting(base, document, topic, new).run()


@dataclass
class _Sitting:
    base: "KnowledgeBase"
    document: str | None
    topic: str | None
    new: int
    graded: list["StudyCard"] = field(default_factory=list)

    def run(self) -> None:
        """Each grade is stored as it is given, so it may end at any moment."""
        while (lesson := self._next()).card and self._take(lesson, lesson.card):
            pass
        coming = f" The next is due {lesson.next_due.astimezone():%Y-%m-%d %H:%M}." if lesson.next_due else ""
        print(f"\n{len(self.graded):,} reviewed. {_left(lesson)}.{coming * (not lesson.due)}")

    def _next(self) -> "Lesson":
        room = sum(not card.reviews for card in self.graded) < self.new
        return self.base.lesson(document=self.document, topic=self.topic, new=room)

    def _take(self, lesson: "Lesson", card: "StudyCard") -> bool:
        """False to stop."""
        print(f"\n{_left(lesson)} | {card.name} › {card.topic}")
        if card.was:
            print("This card has changed since you last saw it.")
        print(f"\n  {card.question}\n")
        key = _key("Space shows the answer, u undoes, q quits", " \r\nuq")
        if key not in "uq":
            print(f"  {card.answer}\n")
            if card.was:
                print(f"  It was: {card.was.question} → {card.was.answer}")
            print(f"  “{card.source.quote}”{f' (page {card.source.page})' if card.source.page else ''}\n")
            choices = (
                f"{n} {grade} ({_span(wait)})" for n, (grade, wait) in enumerate(card.intervals.items(), 1)
            )
            key = _key(", ".join(choices), "1234uq")
        if key == "u" and self.graded:
            self.base.undo_review(self.graded.pop().id)
        elif key.isdecimal():
            self.base.review(card.id, list(card.intervals)[int(key) - 1])
            self.graded.append(card)
        return key != "q"


def _key(prompt: str, keys: str) -> str:
    """The end of the input, and Ctrl-C, are a q."""
    print(f"[{prompt}]", flush=True)
    try:
        while pressed := typer.getchar() if sys.stdin.isatty() else sys.stdin.read(1):
            if len(pressed) == 1 and pressed.lower() in keys:
                return pressed.lower()
    except (KeyboardInterrupt, EOFError):
        pass
    return "q"


def _left(lesson: "Lesson") -> str:
    return f"{lesson.due:,} due, {lesson.new:,} new, {lesson.later:,} for later"


def _span(seconds: int) -> str:
    unit, size = next((one for one in _UNITS if seconds >= one[1]), _UNITS[-1])
    return f"{round(seconds / size)} {unit}"
