"""Tells what a sender wrote from what their mail program quoted or forwarded."""

import re
from collections.abc import Sequence
from itertools import groupby, islice
from typing import NamedTuple

_ANCHOR_CHARACTERS = 300
_LONGEST_ATTRIBUTION = 400

_QUOTE = re.compile(r">(?![\d=$€£])")  # ">5 seats" is a comparison
_RULE = re.compile(r"\s*(?:_{8,}|-{2,}[^-]{5,60}-{2,})\s*")
_FORWARD = re.compile(
    r"(?i)\s*(?:-+ ?(?:original|forwarded) message ?-+|begin forwarded message:)\s*"
)
_FIELD = re.compile(r"\*?([^\W\d][\w -]{0,20}?) ?\*?[:：]")
_FROM = {"from", "von", "de", "da", "van", "från", "fra", "od", "от", "差出人", "发件人"}
_DATE_OR_SUBJECT = {
    *("sent", "date", "gesendet", "datum", "envoyé", "enviado", "enviado el", "enviada em"),
    *("fecha", "inviato", "data", "verzonden", "skickat", "sendt", "wysłano", "отправлено"),
    *("送信日時", "发送时间", "subject", "betreff", "objet", "asunto", "assunto", "oggetto"),
    *("onderwerp", "ämne", "emne", "temat", "тема", "件名", "主题"),
}
_TIME = re.compile(r"\d[:.]\d\d")
_YEAR = re.compile(r"20\d\d|\d/\d\d?/\d\d")


class Split(NamedTuple):
    own: str
    quoted: str


def split_quoted(text: str, *, is_reply: bool) -> Split:
    """Every line ends up in one of the two. A reply between quotes keeps the words it answers."""
    lines = text.split("\n")
    cut = _start_of_unmarked_history(lines)
    runs = [list(run) for _, run in groupby(lines[:cut], key=lambda line: bool(_QUOTE.match(line)))]
    own: list[str] = []
    quoted: list[str] = []
    anchor = ""
    for run in runs:
        if not _QUOTE.match(run[0]):
            if anchor and (written := "".join(run).strip()):
                own += [] if written.startswith("--") else ["", anchor]  # not for a signature
                anchor = ""
            own += run
        elif (introduction := _attribution_length(own)) or is_reply or quoted or _opens_mail(run):
            quoted += [*own[len(own) - introduction :], *run]
            del own[len(own) - introduction :]
            anchor = _last_words(run)
        else:
            own += run  # the sender's own quotation
    return Split(_tidy(own), _tidy(quoted + lines[cut:]))


def _start_of_unmarked_history(lines: Sequence[str]) -> int:
    """Outlook's replies and most forwards put a block of headers above text that has no marks."""
    written = [number for number, line in enumerate(lines) if line.strip()]
    for index, number in enumerate(written):
        below = [lines[each] for each in written[index + 1 : index + 7]]
        if _FORWARD.fullmatch(lines[number]) and below and not _QUOTE.match(below[0]):
            return number
        if _field(lines[number]) in _FROM and len(_DATE_OR_SUBJECT & {*map(_field, below)}) > 1:
            above = written[max(index - 1, 0)]
            return above if _RULE.fullmatch(lines[above]) else number
    return len(lines)


def _field(line: str) -> str:
    match = _FIELD.match(line)
    return match[1].lower() if match else ""


def _attribution_length(lines: Sequence[str]) -> int:
    """How many of the last lines say "On …, Ana wrote:", in any language. Gmail wraps it."""
    blank = next((count for count, line in enumerate(reversed(lines)) if line.strip()), len(lines))
    last = list(islice(reversed(lines), blank, blank + 2))
    for count in (1, 2):
        if all(last[:count]) and _is_attribution(" ".join(reversed(last[:count]))):
            return blank + count
    return 0


def _is_attribution(text: str) -> bool:
    if len(text) > _LONGEST_ATTRIBUTION or not text.rstrip().endswith((":", "：")):
        return False
    return bool(_FORWARD.fullmatch(text) or (_TIME.search(text) and _YEAR.search(text)))


def _opens_mail(quote: Sequence[str]) -> bool:
    """Apple Mail puts the attribution inside the quote."""
    first = next(filter(None, map(_unmarked, quote)), "")
    return _is_attribution(first) or _field(first) in _FROM


def _last_words(quote: Sequence[str]) -> str:
    paragraph = "\n".join(map(_unmarked, quote)).strip().rpartition("\n\n")[2].replace("\n", " ")
    cut = "…" * (len(paragraph) > _ANCHOR_CHARACTERS)
    return paragraph and f"> {cut}{paragraph[-_ANCHOR_CHARACTERS:]}"


def _unmarked(line: str) -> str:
    return line.lstrip("> ").rstrip()


def _tidy(lines: Sequence[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
