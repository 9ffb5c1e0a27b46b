"""A list item's number in its list's style. Styles have Word's names."""

from string import ascii_lowercase

_ROMAN_DIGITS = [
    ("", "m", "mm", "mmm"),
    ("", "c", "cc", "ccc", "cd", "d", "dc", "dcc", "dccc", "cm"),
    ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"),
    ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"),
]


def counter(number: int, style: str) -> str:
    match style:
        case "none":
            return ""
        case "decimalZero":
            return f"{number:02}"
        case "lowerLetter" if 0 < number < 4000:
            laps, letter = divmod(number - 1, 26)
            return ascii_lowercase[letter] * (laps + 1)
        case "lowerRoman" if 0 < number < 4000:
            places = zip(_ROMAN_DIGITS, f"{number:04}", strict=True)
            return "".join(numerals[int(digit)] for numerals, digit in places)
        case "upperLetter" | "upperRoman":
            return counter(number, style.replace("upper", "lower")).upper()
        case _:
            return str(number)
