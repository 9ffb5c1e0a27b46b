"""Holds a small model to the council's forms, which it cannot keep to unaided.

A grammar fixes a reply's shape and bounds its length. What it says, and the verdict, are the
model's own.
"""

from dataclasses import dataclass
from string import ascii_uppercase


@dataclass(frozen=True)
class Role:
    grammar: str = ""
    """In llama.cpp's GBNF."""
    chat_template: str = ""
    """In Jinja, in place of the model's own."""
    temperature: float = 0.4
    """By default, enough for seats to differ and too little for them to wander."""


_PROSE = r"""
sentence ::= [A-Z] clause
clause ::= [^.:<>\n]{10,240} "."
"""

# SmolLM2 copies out the example in the lead's instructions, so it gets only their first paragraph.
_LEAD_TEMPLATE = r"""
{%- for message in messages %}
  {{- "<|im_start|>" + message.role + "\n" }}
  {%- if message.role == "system" %}
    {{- message.content.split("\n\n")[0] }}
    {{- " Say whether they agree, answer the question, then say what each member concluded." }}
  {%- else %}
    {{- message.content }}
  {%- endif %}
  {{- "<|im_end|>\n" }}
{%- endfor %}
{%- if add_generation_prompt %}{{ "<|im_start|>assistant\n" }}{% endif %}"""


def seat_role() -> Role:
    grammar = rf"""
root ::= sentence (" " sentence){{1,2}} "\n\nBottom line: " sentence
{_PROSE}"""
    return Role(grammar)


def lead_role(seats: int) -> Role:
    """A split is followed by an answer too, so that one form serves the verdict and the merge."""
    letters = ascii_uppercase[:seats]
    stances = " ".join(f'"{letter}: " stance' for letter in letters)
    grammar = rf"""
root ::= "<verdict>" (agree | split) answer "<stances>\n" {stances} "</stances>"
agree ::= "agree</verdict>\n" best
split ::= "split</verdict>\n" best "<dispute>" sentence "</dispute>\n"
best ::= "<best>" [{letters}] "</best>\n"
answer ::= "<answer>\n" sentence (" " sentence){{1,2}} "\n</answer>\n"
stance ::= ("agrees" | "partly agrees" | "dissents" | "abstains") " - Says that" clause "\n"
{_PROSE}"""
    return Role(grammar, _LEAD_TEMPLATE, temperature=0)
