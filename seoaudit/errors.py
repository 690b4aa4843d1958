"""Errors whose message is written for the user, and shown without a traceback."""


class AuditError(Exception):
    exit_code = 1


class UsageError(AuditError):
    exit_code = 2


class AlreadyFinished(AuditError):
    """Its exit code is that of the run, so that trying a CI job again cannot pass a gate that failed."""

    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(message)
        self.exit_code = exit_code


class StoreError(AuditError):
    """The database could not be read or written. `in_query` is set where the fault is the query's own."""

    def __init__(self, message: str, *, in_query: bool = False) -> None:
        super().__init__(message)
        self.in_query = in_query
