"""What ends in exit status 2."""


class UsageError(Exception):
    pass
