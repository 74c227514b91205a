"""The error that a user can put right."""

from importlib.util import find_spec


class HedonaError(Exception):
    """A mistake in the input or the settings. The message names the cause and what to do.

    Examples
    --------
    >>> import hedona
    >>> try:
    ...     hedona.Valuer().value([{"area_m2": 80}])
    ... except hedona.HedonaError as error:
    ...     print(error)
    This Valuer has no model yet. Call fit(sales) first, or use hedona.load(folder).
    """


class OptionNeededError(HedonaError):
    """A mistake that an option puts right. `without_options` is for someone who can only change the file."""

    def __init__(self, cause: str, advice: str, advice_without_options: str) -> None:
        super().__init__(cause, advice, advice_without_options)
        self.without_options = f"{cause} {advice_without_options}"

    def __str__(self) -> str:
        return " ".join(self.args[:2])


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Name the install command if any of an extra's modules is absent, without importing them."""
    if any(find_spec(module) is None for module in modules):
        raise HedonaError(f"{purpose} needs the '{extra}' extra. In Hedona's folder, run: pip install \".[{extra}]\"")
