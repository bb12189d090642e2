"""The exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    """What a command tells the shell."""

    YES = 0
    NO = 1
    BAD_INPUT = 2
    UNKNOWN = 3
    BUG = 70  # EX_SOFTWARE
    CLOSED_PIPE = 141  # as if by SIGPIPE. Any signal gives 128 and its number.

    @classmethod
    def of(cls, answer: bool | None) -> "Status":
        """The status for a yes, a no, or no answer."""
        return cls.UNKNOWN if answer is None else cls.YES if answer else cls.NO
