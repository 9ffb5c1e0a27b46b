"""Bodies in the shapes that mail programs write."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.email.contents import read_contents
from bot.email.quoting import split_quoted
from council_core.errors import BadInput, OverLimit
from tests.email_door.client import mail
from tests.support.files import png

OWN, OLD = "Is Bo right?", "The fee is 40%."
BO = '<a href="mailto:bo@example.com">bo@example.com</a>'
FIELDS = "From: Bo <bo@example.com>\nSent: Monday, January 4, 2027 9:00 AM\nTo: Ana\nSubject: Fee"
HTML_FIELDS = "<b>From:</b> Bo<br><b>Sent:</b> Monday<br><b>To:</b> Ana<br><b>Subject:</b> Fee"

PLAIN = {
    "Gmail": f"{OWN}\n\nOn Mon, Jan 4, 2027 at 9:00\u202fAM Bo Lindqvist <\nbo@example.com> wrote:"
    f"\n\n> {OLD}\n>\n",
    "Gmail in German": f"{OWN}\nAm Mo., 4. Jan. 2027 um 09:00 Uhr schrieb Bo <b@b.de>:\n\n> {OLD}",
    "Gmail in Japanese": f"{OWN}\n\n2027年1月4日(月) 9:00 Bo <bo@example.com>:\n\n> {OLD}",
    "Gmail forward": f"{OWN}\n\n---------- Forwarded message ---------\nFrom: Bo\nDate: x\n\n{OLD}",
    "Outlook": f"{OWN}\n\n________________________________\n{FIELDS}\n\n{OLD}",
    "Outlook desktop": f"{OWN}\n\n-----Original Message-----\n{FIELDS}\n\n{OLD}",
    "Outlook, French": f"{OWN}\n\nDe\xa0: Bo\nEnvoyé\xa0: lundi\nÀ\xa0: Ana\nObjet\xa0: x\n\n{OLD}",
    "Apple Mail": f"{OWN}\n\n> On 4 Jan 2027, at 09:00, Bo <bo@example.com> wrote:\n> \n> {OLD}",
    "Apple Mail forward": f"{OWN}\n\n> Begin forwarded message:\n> \n> From: Bo\n> \n> {OLD}",
    "iPhone forward": f"{OWN}\n\nBegin forwarded message:\n\n> From: Bo\n> \n> {OLD}",
}
HTML = {
    "Gmail": f'<div dir="ltr">{OWN}</div><br><div class="gmail_quote"><div class="gmail_attr">On '
    f'Mon, Jan 4, 2027 at 9:00 AM Bo &lt;{BO}&gt; wrote:<br></div><blockquote class="gmail_quote" '
    f'style="border-left:1px solid rgb(204,204,204)"><div>{OLD}</div></blockquote></div>',
    "Gmail forward": f'<div>{OWN}<br><br><div class="gmail_quote"><div class="gmail_attr">'
    f"---------- Forwarded message ---------<br>From: <b>Bo</b><br></div><br>{OLD}</div></div>",
    "Outlook": f'<div class="elementToProof">{OWN}</div><div id="appendonsend"></div><hr>'
    f'<div id="divRplyFwdMsg"><font>{HTML_FIELDS}</font><div>&nbsp;</div></div><div>{OLD}</div>',
    "Outlook desktop": "<html><head><title>Fee</title><style>p{margin:0}</style></head><body>"
    f"<p class=MsoNormal>{OWN}<o:p></o:p></p><p class=MsoNormal><o:p>&nbsp;</o:p></p><div style="
    f"'border:none;border-top:solid #E1E1E1 1.0pt'><p>{HTML_FIELDS}</p></div><p>{OLD}</p></body>",
    "Apple Mail": f'<body>{OWN}<br><div><br><blockquote type="cite"><div>On 4 Jan 2027, at 09:00, '
    f"Bo &lt;{BO}&gt; wrote:</div><br><div>{OLD}</div></blockquote></div></body>",
    "iPhone": f'<div>{OWN}</div><div><br><blockquote type="cite">On Jan 4, 2027, at 9:00 AM, Bo '
    f'wrote:<br><br></blockquote></div><blockquote type="cite"><div>\ufeff{OLD}</div></blockquote>',
    "Yahoo": f'<div>{OWN}</div><div class="ydp1yahoo_quoted"><div>On Monday, January 4, 2027 at '
    f"09:00:00 AM, Bo wrote:</div><div>{OLD}</div></div>",
}


def read(body, kind="text/plain; charset=utf-8", *, is_reply=False):
    data = body if isinstance(body, bytes) else body.replace("\n", "\r\n").encode()
    contents = read_contents(f"Content-Type: {kind}\r\n\r\n".encode() + data)
    return split_quoted("\n\n".join(contents.texts), is_reply=is_reply)


@pytest.mark.parametrize(
    ("kind", "program"), [*(("plain", name) for name in PLAIN), *(("html", name) for name in HTML)]
)
def test_what_a_mail_program_quotes_is_told_from_the_question(kind, program):
    own, quoted = read({"plain": PLAIN, "html": HTML}[kind][program], f"text/{kind}")
    assert own == OWN
    assert OLD in quoted
    assert "Bo" in quoted


def test_an_inline_reply_keeps_the_words_that_it_answers():
    own, quoted = read(
        "On 4 Jan 2027 09:00, Bo wrote:\n> Hello.\n>\n> The fee is 40%.\n\nWhy?\n\n"
        "> It is due in May.\n\nNot June?\n\n> Yours, Bo\n\n-- \nAna"
    )
    assert own == "> The fee is 40%.\n\nWhy?\n\n> It is due in May.\n\nNot June?\n\n--\nAna"
    assert quoted.endswith("> Yours, Bo")


@pytest.mark.parametrize(
    "text",
    [
        "The contract says:\n> No refunds.\nIs that lawful?",
        "Is this fare allowed?\nFrom: Oslo\nTo: Rome\nDate: 4 May\nIt costs €900.",
        "Which tier?\n>500 seats\n--\nAnd the price?",
    ],
)
def test_what_only_looks_like_history_stays_in_the_question(text):
    assert read(text) == (text, "")


LINES = [*FIELDS.split("\n"), "", "> a", ">> b", "c d", "-- ", "On 1/1/2027 9:00 Bo:", "_" * 32]


@given(st.lists(st.sampled_from(LINES)), st.booleans())
def test_no_word_is_lost_between_question_and_context(lines, is_reply):
    text = "\n".join(lines)
    assert Counter(text.split()) <= Counter(" ".join(split_quoted(text, is_reply=is_reply)).split())


def test_html_keeps_its_tables_links_struck_words_and_indents():
    own, _ = read(
        '<p>See <a href="https://example.com/t">the terms</a>: <s>30</s> 14 days</p><table><tr>'
        "<th>Plan</th><th>Price</th></tr><tr><td>Pro</td><td>£50</td></tr></table><script>x</script>"
        '<blockquote style="margin:0 0 0 40px;border:none;padding:0px">Fair?</blockquote>',
        "text/html",
        is_reply=True,
    )
    assert own.startswith("See the terms (https://example.com/t): ~~30~~ 14 days")
    assert "| Pro | £50 |" in own
    assert own.endswith("\nFair?")


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("iso-8859-1", "cp1252"), ("us-ascii", "utf-8"), ("unknown-8bit", "utf-8"), ("utf-16",) * 2],
)
def test_text_is_read_whatever_its_character_set_is_called(label, encoding):
    text = "Is the “café” fee of €50 fair?"
    assert read(text.encode(encoding), f"text/plain; charset={label}").own == text


def test_flowed_lines_are_joined():
    flowed = read("Is this \nfair?\n> It \n> is.", "text/plain; format=flowed", is_reply=True)
    assert flowed == ("Is this fair?", "> It is.")


def test_text_around_a_file_and_a_mail_in_a_mail_are_all_read():
    inner = mail(OLD, subject="Fee")
    inner.add_attachment("a,b", subtype="csv", filename="fees.csv")
    outer = mail("Look at this")
    outer.add_attachment(png((800, 600)), "image", "png", filename="a.png", disposition="inline")
    outer.add_attachment("and tell me.", disposition="inline")
    outer.add_attachment(png(), "image", "png", filename="small.png")
    outer.add_attachment(inner)
    outer.add_attachment(b"0", "application", "pkcs7-signature", filename="smime.p7s")
    contents = read_contents(bytes(outer))
    assert [text.strip() for text in contents.texts] == ["Look at this", "and tell me."]
    assert [file.name for file in contents.pictures] == ["a.png"]
    assert [file.name for file in contents.files] == ["small.png", "fees.csv"]
    assert f"Subject: Fee\n\n{OLD}" in contents.enclosed[0]


def test_a_thread_nested_too_deep_for_html_is_read_as_plain_text():
    message = mail(OWN)
    message.add_alternative("<blockquote>\n" * 150 + OLD, subtype="html")
    assert read_contents(bytes(message)).texts == [f"{OWN}\n"]


@pytest.mark.parametrize(
    ("kind", "body", "message"),
    [
        ("application/pkcs7-mime", "x", "encrypted"),
        ("multipart/alternative; boundary=b", "x", "damaged"),
        ("multipart/mixed; boundary=b", "x", "damaged"),
        ("multipart/mixed; boundary=b", "--b\nContent-Type: text/plain\n\n" * 501, "500 parts"),
        ("multipart/mixed; boundary=b", "--b\n\nx\n" * 501, "500 parts"),
        ("text/plain", "x" * 2_000_001, "Attach it as a file"),
    ],
    ids=lambda value: value[:22],
)
def test_a_mail_that_cannot_be_read_is_refused_with_the_cause(kind, body, message):
    with pytest.raises((BadInput, OverLimit), match=message):
        read(body, kind)
