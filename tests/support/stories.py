"""Stories of one pattern, which a person annotates by other conventions than the model's."""

from dataclasses import replace
from random import Random

from glozz_io import Mention
from glozz_io.document import Coverage, set_chains
from glozz_io.text.segmentation import segmented

PEOPLE = ["Le meunier", "La voisine", "Le facteur", "La comtesse", "Le berger", "La servante"]
VERBS = ["répare", "regarde", "emporte", "nettoie", "cherche", "vend"]
THINGS = ["la chaise", "le panier", "la lampe", "le coffre", "la marmite", "le balai"]


class Story:
    """A line is « person verb thing. », unless it has another pattern."""

    def __init__(self, lines, seed=0, pattern="{} {} {}."):
        random = Random(seed)
        self.name, self.text = f"story-{seed}", ""
        self.lines, self.people, self.things = [], [], []
        for _ in range(lines):
            person, verb, thing = map(random.choice, (PEOPLE, VERBS, THINGS))
            line, start = pattern.format(person, verb, thing), len(self.text)
            self.text += line + "\n"
            self.lines.append((start, len(self.text)))
            self.people.append((start, self.text.index(f" {verb}", start)))
            self.things.append((at := self.text.index(thing, start), at + len(thing)))
        self.bare = segmented(self.name, self.text)

    def marked(self, spans, lines=0, change=lambda mention: mention):
        """With a person's mentions on these spans, and so many lines confirmed from the first."""
        mentions = [change(Mention(f"own{span[0]}", [span])) for span in spans]
        ranges = [(0, self.lines[lines - 1][1])] if lines else []
        document = replace(self.bare, mentions=mentions, annotated=Coverage(ranges=ranges))
        chains = {}
        for mention in mentions:
            chains.setdefault(document.text_of(mention), []).append(mention.id)
        set_chains(document, chains.values())
        return document

    def people_only(self, lines):
        return self.marked(self.people[:lines], lines)
