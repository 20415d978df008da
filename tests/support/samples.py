"""Documents written for the tests."""

import io
import json
import zipfile
from dataclasses import replace
from random import Random

from lxml import html

import glozz_io
from glozz_io import Coverage, Document, Mention, Relation
from glozz_io.document import COREFERENCE_TYPES, set_chains
from glozz_io.text.segmentation import segmented

DIALOGUE = (
    "bonjour je cherche la gare vous savez elle est loin\n"
    "oui la gare est derrière le musée\n"
    "et le musée il ouvre à quelle heure"
)


def span_of(text, words, occurrence=0):
    start = -1
    for _ in range(occurrence + 1):
        start = text.index(words, start + 1)
    return start, start + len(words)


def chains_of(document):
    texts = {mention.id: document.text_of(mention) for mention in document.mentions}
    return [[texts[name] for name in chain] for chain in document.chains]


def spans_by_chain(document):
    spans = {mention.id: tuple(mention.spans) for mention in document.mentions}
    return sorted(sorted(spans[name] for name in chain) for chain in document.chains)


def through(document, folder, format):
    """The document after writing it in a format and reading it back."""
    glozz_io.write(document, folder / format, format)
    (again,) = glozz_io.read(folder / format, on_diagnostic=lambda _: None)
    return again


def rich_document():
    """Speakers, timing, nesting, an expletive, a discontinuous mention and a bridging link."""
    text = "l'école de Léa euh primaire elle est où\nil pleut sur son toit & elle fuit"
    document = segmented("école", text)
    for number, utterance in enumerate(document.utterances):
        utterance.speaker, utterance.section = f"spk{number + 1}", 0
        utterance.start_time, utterance.end_time = 2.5 * number, 2.5 * number + 2
    document.mentions = [
        Mention("a_1", [span_of(text, "l'école de Léa"), span_of(text, "primaire")], "N"),
        Mention("a_2", [span_of(text, "Léa")], "N", features={"GENRE": "F"}),
        Mention("a_3", [span_of(text, "elle")], "PR"),
        Mention("a_4", [span_of(text, "il")], "PR", False, {"DEF": "EXPL"}),
        Mention("a_5", [span_of(text, "son toit")], "N"),
        Mention("a_6", [span_of(text, "elle", 1)], "PR"),
    ]
    document.relations = [
        Relation("a_7", "ANAPHORE", "a_3", "a_1", {"NOMBRE": "YES"}),
        Relation("a_8", "ANAPHORE", "a_6", "a_1"),
        Relation("a_9", "ASSOC", "a_5", "a_3"),
    ]
    set_chains(document, [["a_1", "a_3", "a_6"]])
    return document


_PEOPLE = "Anne Marie Julie Claire Sophie Lucie Emma Alice".split()
_THINGS = "livre vélo chapeau journal panier crayon billet manteau sac gâteau".split()
_VERBS = "prend cherche regarde apporte range oublie achète montre".split()


def campaign(count, seed=0, sentences=12):
    """Texts under conventions that are not ANCOR's: possessives are mentions, and types differ."""
    random = Random(seed)
    return [_story(f"story{seed}-{number}", random, sentences) for number in range(count)]


def people_only(story, until=None):
    """Its names and pronouns, up to the end of a line. A model also finds "son livre"."""
    end = len(story.text) if until is None else story.text.index("\n", until)
    people = [m for m in story.mentions if m.type == "HUMAIN" and story.text_of(m) != "son"]
    mentions = [replace(m, type=None) for m in people if m.end <= end]
    document = Document(story.id, story.text, mentions=mentions)
    document.annotated = Coverage(ranges=[(0, end)])
    set_chains(document, story.chains)
    return document


def _story(name, random, sentences):
    text, mentions, chains = "", [], {}

    def say(words, entity=None, kind=None):
        nonlocal text
        if entity:
            mentions.append(
                Mention(f"m{len(mentions)}", [(len(text), len(text) + len(words))], kind)
            )
            chains.setdefault(entity, []).append(mentions[-1].id)
        text += words + " "

    people = random.sample(_PEOPLE, 3)
    for _ in range(sentences):
        person = random.choice(people)
        say(person, person, "HUMAIN")
        say(random.choice(_VERBS))
        say("son", person, "HUMAIN")
        say(thing := random.choice(_THINGS), thing, "OBJET")
        say("et puis")
        say("elle", person, "HUMAIN")
        say(random.choice(["part", "dort", "chante", "sourit"]))
        text = text[:-1] + "\n"
    document = Document(name, text, mentions=mentions)
    set_chains(document, chains.values())
    return document


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def marked_words(page):
    """The mentions that an HTML page draws."""
    content = json.loads(html.fromstring(page).get_element_by_id("content").text)
    return [content["layout"]["text"][slice(*mark["spans"][0])] for mark in content["marks"]]


CHILDREN = "Léa : j'ai trois enfants\nLéa : l'aîné est à Paris et le dernier est encore là"
"""With two bridging links that the model is sure of."""


def links_of(document):
    """Its relations other than coreference, each as its type and the words at its ends."""
    words = {mention.id: document.text_of(mention) for mention in document.mentions}
    links = (link for link in document.relations if link.type not in COREFERENCE_TYPES)
    return sorted((link.type, words[link.source], words[link.target]) for link in links)
