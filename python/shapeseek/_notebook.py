"""Results as HTML that holds its own pictures, for a notebook."""

import base64
import html
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._binding import lib
from ._calls import Caller, Held, bytes_from
from ._errors import Error, printable

SIDE, MOST_CARDS = 160, 50


class Card(NamedTuple):
    path: str
    part: int
    """To mark, from 1; or 0."""
    up: Any
    heading: str
    remarks: str


def escaped(text: str) -> str:
    return html.escape(printable(text))


def picture(card: Card) -> str:
    held, caller = Held(), Caller({"up": card.up})
    subject = held.new("ssk_subject", path=held.path(card.path), part=card.part)
    try:
        png = bytes_from(lib.ssk_subject_picture, subject, 2 * SIDE, caller.options)
    except Error as error:  # an index may name files that are gone
        return f'<div style="line-height:{SIDE}px" title="{escaped(str(error))}">No picture</div>'
    return f'<img width="{SIDE}" alt="" src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def figure(card: Card) -> str:
    lines = (os.path.basename(card.path), card.remarks)
    return (
        f'<div style="width:{SIDE}px;text-align:center;overflow-wrap:anywhere" title="{escaped(card.path)}">'
        f"{picture(card)}<div><b>{escaped(card.heading)}</b></div>"
        f"{''.join(f'<div>{escaped(line)}</div>' for line in lines if line)}</div>"
    )


def draw(cards: Sequence[Card], notes: Sequence[str] = ()) -> str:
    if len(cards) > MOST_CARDS:
        notes = [*notes, f"{len(cards) - MOST_CARDS} more are not drawn."]
    # The classes keep MathJax from a name with dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore"><div style="display:flex;flex-wrap:wrap;gap:12px">'
        f"{''.join(map(figure, cards[:MOST_CARDS]))}</div>"
        f"{''.join(f'<p>{escaped(note)}</p>' for note in notes)}</div>"
    )
