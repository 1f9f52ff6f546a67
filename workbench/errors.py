"""The one exception that users are meant to see."""


class WorkbenchError(ValueError):
    """Something that the user can put right. The message is one line and names the cause."""
