"""Makes a failing program smaller, a statement at a time."""

from collections.abc import Callable

from .tree import Program, Statement, walk


def shrink(program: Program, still_fails: Callable[[], bool]) -> None:
    """Changes `program` in place until no statement can be deleted or unwrapped."""

    def simplify(body: list[Statement], statement: Statement) -> bool:
        index, text = body.index(statement), program.text()
        for substitute in [[], *(statement.bodies() if statement.unwraps else [])]:
            body[index : index + 1] = substitute
            if program.text() == text or still_fails():
                return True
            body[index : index + len(substitute)] = [statement]
        return False

    def statements() -> list[tuple[list[Statement], Statement]]:
        return [pair for routine in program.routines for pair in walk(routine.body)]

    progress = True
    while progress:
        progress = False
        tried: set[Statement] = set()
        while pair := next((p for p in statements() if p[1] not in tried), None):
            tried.add(pair[1])
            progress |= simplify(*pair)
