"""A made-up campaign with its own types, two features and a relation."""

from samples import span_of

from glozz_io import Mention, Relation
from glozz_io.document import set_chains
from glozz_io.text.segmentation import segmented

SCHEME = """
types = ["PER", "LIEU"]

[features]
FONCTION = ["sujet", "objet", "autre"]
"degré d'animation" = ["animé", "inanimé"]

[relations]
member = "MEMBRE"
"""
TEXT = (
    "Hélène Roux : hier Zoé a vu Marc à Brest. Elle le cherchait.\n"
    "Yann : ils aiment la ville, et le maire les connaît.\n"
    "Hélène Roux : oui MARC me l'a dit\n"
)
_MENTIONS = [
    ("Zoé", 0, "PER", "sujet"),
    ("Marc", 0, "PER", "objet"),
    ("Brest", 0, "LIEU", "autre"),
    ("Elle", 0, "PER", "sujet"),
    ("le", 1, "PER", "objet"),
    ("ils", 0, "PER", "sujet"),
    ("la ville", 0, "LIEU", "objet"),
    ("le maire", 0, "PER", "sujet"),
    ("les", 0, "PER", "objet"),
    ("MARC", 0, "PER", "sujet"),
]


def annotated(members=("m0", "m1"), name="entretien-helene-roux"):
    document = segmented(name, TEXT)
    for number, (words, occurrence, kind, function) in enumerate(_MENTIONS):
        features = {"FONCTION": function}
        features["degré d'animation"] = "animé" if kind == "PER" else "inanimé"
        span = span_of(TEXT, words, occurrence)
        document.mentions.append(Mention(f"m{number}", [span], kind, features=features))
    document.relations = [Relation(f"r{m}", "MEMBRE", "m5", m) for m in members]
    set_chains(document, [["m0", "m3"], ["m1", "m4", "m9"], ["m2", "m6"], ["m5", "m8"]])
    return document


def content_of(document):
    """All that the annotators said, by the mentions' ranks."""
    rank = {mention.id: number for number, mention in enumerate(document.mentions)}
    return (
        [mention.values() for mention in document.mentions],
        [[rank[name] for name in chain] for chain in document.chains],
        sorted((rank[r.source], rank[r.target]) for r in document.relations if r.type == "MEMBRE"),
    )
