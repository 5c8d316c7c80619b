"""Just enough SQL reading to spot the clauses that Spark lacks."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from .errors import SqlError, refusal

Item = TypeVar("Item")

TOKEN = re.compile(
    r"""
    (?P<blank> \s+ | --[^\n]* | /\*.*?\*/ )
    | (?P<string> [rR]'[^']*' | '(?:\\.|[^'\\])*' | "(?:\\.|[^"\\])*" )
    | (?P<quoted> `(?:``|[^`])*` )
    | (?P<word> \w+ )
    | (?P<symbol> . )
    """,
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    start: int
    end: int


def backtick(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def backtick_if_needed(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name) else backtick(name)


def literal(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


class Statement:
    """A cursor over a statement's tokens, and the edits to make before Spark sees it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [
            Token(str(match.lastgroup), match.group(), match.start(), match.end())
            for match in TOKEN.finditer(text)
            if match.lastgroup != "blank"
        ]
        self.position = 0
        self._edits: dict[int, tuple[int, str]] = {}

    @property
    def ended(self) -> bool:
        return self.position >= len(self.tokens)

    def at(self, *phrases: str) -> bool:
        """Whether one of the phrases, each of keywords and symbols, comes next."""
        for phrase in phrases:
            words = phrase.split()
            ahead = self.tokens[self.position : self.position + len(words)]
            if [token.text.upper() for token in ahead] == words:
                return True
        return False

    def take(self, *phrases: str) -> bool:
        for phrase in phrases:
            if self.at(phrase):
                self.position += len(phrase.split())
                return True
        return False

    def expect(self, phrase: str) -> None:
        if not self.take(phrase):
            raise self._syntax_error()

    def expect_end(self) -> None:
        if not self.ended:
            raise self._syntax_error()

    def at_name(self) -> bool:
        return not self.ended and self.tokens[self.position].kind in ("word", "quoted")

    def name(self) -> str:
        token = self._next("word", "quoted")
        return token.text if token.kind == "word" else token.text[1:-1].replace("``", "`")

    def path(self) -> list[str]:
        return self.separated(self.name, ".")

    def string(self) -> str:
        """A string literal's source text. Spark decides what it means."""
        return self._next("string").text

    def separated(self, read: Callable[[], Item], separator: str = ",") -> list[Item]:
        items = [read()]
        while self.take(separator):
            items.append(read())
        return items

    def parenthesised(self, read: Callable[[], Item]) -> list[Item]:
        self.expect("(")
        items = [] if self.at(")") else self.separated(read)
        self.expect(")")
        return items

    def skip(self) -> None:
        """Passes one token, or all that a parenthesis holds."""
        if self.ended:
            raise self._syntax_error()
        if self.take("("):
            while not self.take(")"):
                self.skip()
        else:
            self.position += 1

    def replace(self, first: int, text: str) -> None:
        """Replaces the tokens from number `first` up to the cursor."""
        self._edits[self.tokens[first].start] = (self.tokens[self.position - 1].end, text)

    def append(self, index: int, text: str) -> None:
        token = self.tokens[index]
        self._edits[token.start] = (token.end, token.text + text)

    def edited(self) -> str:
        parts = []
        copied = 0
        for start, (end, text) in sorted(self._edits.items()):
            # An edit inside an earlier, wider one has nothing left to change.
            if start >= copied:
                parts += [self.text[copied:start], text]
                copied = end
        return "".join(parts) + self.text[copied:]

    def _next(self, *kinds: str) -> Token:
        if self.ended or self.tokens[self.position].kind not in kinds:
            raise self._syntax_error()
        self.position += 1
        return self.tokens[self.position - 1]

    def _syntax_error(self) -> SqlError:
        near = "end of input" if self.ended else repr(self.tokens[self.position].text)
        return refusal("PARSE_SYNTAX_ERROR", f"Syntax error at or near {near}.", "42601")
