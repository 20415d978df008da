"""ANCOR's annotation scheme: its features and their values."""

YES_NO = ["YES", "NO", "UNK"]
MENTION_FEATURES = {
    "NEW": YES_NO,
    "GENRE": ["M", "F", "UNK"],
    "NB": ["SG", "PL", "UNK"],
    "DEF": ["DEF_SPLE", "DEF_DEM", "INDEF", "EXPL"],
    "EN": ["NO", "PERS", "FONC", "LOC", "ORG", "PROD", "TIME", "AMOUNT", "EVENT"],
    "GP": YES_NO,
    "GEN_REF": ["SPEC", "GENE", "NULL"],
}
COREFERENCE_RELATIONS = ["DIRECTE", "INDIRECTE", "ANAPHORE"]
BRIDGING_RELATIONS = ["ASSOC", "ASSOC_PRONOM"]


def new_value(is_first: bool, kind: str | None) -> str:
    """A pronoun is not NEW, even one such as "je" that is alone in its chain."""
    return "YES" if is_first and kind != "PR" else "NO"
