"""A cursor over the tokens of a text, for the formats whose statements span lines."""

import re
from collections import deque
from itertools import chain, repeat

from graphoid.core.errors import InputError


class Tokens:
    """The matches of ``pattern``'s group ``token``. Its other matches, such as comments, drop out.

    The pattern must match every character that is not white space. Tokens are found as they are
    needed, so an error near the start of a long text comes at once.
    """

    def __init__(self, text: str, pattern: re.Pattern[str]) -> None:
        self._text = text
        found = ((match["token"], match.start()) for match in pattern.finditer(text))
        self._rest = chain((each for each in found if each[0]), repeat(("", -1)))
        self._ahead = deque([next(self._rest)])
        self._last_start = 0

    def peek(self, ahead: int = 0) -> str:
        """The next token, or the empty string at the end."""
        while ahead >= len(self._ahead):
            self._ahead.append(next(self._rest))
        return self._ahead[ahead][0]

    def take(self) -> str:
        """Return the next token, and move past it."""
        if not self._ahead[0][0]:
            raise self.error("The text ends too soon. Is a closing bracket missing?")
        token, self._last_start = self._ahead.popleft()
        if not self._ahead:
            self._ahead.append(next(self._rest))
        return token

    def skip(self, *choices: str) -> bool:
        """Move past the next token if it is one of ``choices``. The empty string is the end."""
        token = self._ahead[0][0]
        if token and token in choices:
            self.take()
        return token in choices

    def expect(self, token: str) -> None:
        """Move past ``token``, which must come next."""
        if not self.skip(token):
            raise self.unexpected(repr(token))

    def unexpected(self, wanted: str) -> InputError:
        """The error for a next token that is not what the format wants here."""
        found = repr(self.peek()[:40]) if self.peek() else "the end of the text"
        return self.error(f"Expected {wanted}, but found {found}.", ahead=1)

    def error(self, message: str, ahead: int = 0) -> InputError:
        """An error at the line of the last token taken, or with ``ahead``, of the next one."""
        start = max(self._last_start, self._ahead[0][1] if ahead else 0)
        line = self._text.count("\n", 0, start) + 1
        return InputError(f"line {line}: {message}")
