"""A made-up novel in chapters, with a person's chains."""

import csv
import re
from dataclasses import replace

import glozz_io
from glozz_io import Mention
from glozz_io.cast.rows import numbered, rows_for
from glozz_io.document import set_chains
from glozz_io.text.segmentation import segmented

CAST = numbered(
    [
        ("Odile", "Odile Varin"),
        ("Mme Varin", "Odile Varin"),
        ("Gaspard", "Gaspard"),
        ("le meunier", "Gaspard"),
        ("Firmin", "Firmin"),
    ]
)
CHAPTERS = {
    "chapitre-2": "Hier [o Odile] vit [g Gaspard] à [l Lorient]. [o Elle] rit.\n"
    "Alors [g le meunier] partit de [l Lorient], et [g Gaspard] revint.\n"
    "Puis [o Mme Varin] salua [g Gaspard], car [o Odile] était polie.",
    "chapitre-10": "Enfin [f Firmin] trouva [o Mme Varin] à [l Lorient].\n"
    "Or [f Firmin] aimait [o Mme Varin], et [o Odile] aimait [f Firmin].\n"
    "Et [g le meunier] dormait.",
}


def marked(name, text, cast=(), names=None):
    """From a text with mentions such as [o Odile], where the letter is the chain."""
    plain, mentions, chains = "", [], {}
    for number, piece in enumerate(re.split(r"\[(.*?)\]", text)):
        if number % 2:
            chain, piece = piece.split(" ", 1)
            span = len(plain), len(plain) + len(piece)
            mentions.append(Mention(f"m{number}", [span], entity=(names or {}).get(chain)))
            chains.setdefault(chain, []).append(mentions[-1].id)
        plain += piece
    document = replace(segmented(name, plain), mentions=mentions)
    set_chains(document, chains.values())
    document.cast = rows_for(document, cast)
    return document


def chapters(cast=CAST, names=None):
    return [marked(name, text, cast, names) for name, text in CHAPTERS.items()]


def write_novel(folder, cast=CAST, names=None):
    glozz_io.write(chapters(cast, names), folder)


def write_cast(path, cast=CAST):
    rows = "".join(f"{row.wording};{row.character}\n" for row in cast)
    path.write_text(f"wording;character\n{rows}", "utf-8")


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=";"))
