"""Words that tables and descriptions share, and the folding under which they are compared."""

import unicodedata

# All spellings below are folded.
YES_WORDS = ("yes", "y", "true", "t", "ja", "j", "wahr", "oui", "vrai", "si", "vero", "是", "有")
NO_WORDS = ("no", "n", "false", "f", "nein", "falsch", "non", "faux", "falso", "否", "无")

# Each currency with its signs, codes and names. Those that share a sign are not told apart.
CURRENCIES = {
    "$": "$ us$ usd a$ au$ aud c$ ca$ cad nz$ nzd hk$ hkd s$ sgd mxn dollars",
    "€": "€ eur euro euros",
    "£": "£ gbp",
    "CHF": "chf fr sfr francs franken",
    "yuan": "¥ 元 rmb cny yuan",
    "kr": "kr sek nok dkk",
    "zł": "zł pln",
    "₹": "₹ inr rs",
    **{code: code.lower() for code in ("R$", "JPY", "CZK", "HUF", "ZAR", "AED", "BRL")},
}


def fold(text: str) -> str:
    """Text without case, accents or variant forms.

    >>> fold("Größe m²")
    'grosse m2'
    """
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return "".join(character for character in decomposed if not unicodedata.combining(character))
