"""Errors whose message is written for the user, and shown without a traceback."""


class AuditError(Exception):
    exit_code = 1


class UsageError(AuditError):
    exit_code = 2


class AlreadyFinished(AuditError):
    exit_code = 0


class StoreError(AuditError):
    """The database could not be read or written. `in_query` is set where the fault is the query's own."""

    def __init__(self, message: str, *, in_query: bool = False) -> None:
        super().__init__(message)
        self.in_query = in_query
