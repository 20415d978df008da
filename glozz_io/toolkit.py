"""What `recommender` uses of this package beyond its public API. These names may change."""

from glozz_io.document import COREFERENCE_TYPES, VOTES, Span, is_within, join_touching, set_chains
from glozz_io.files import safe_xml
from glozz_io.files.discovery import discover
from glozz_io.files.omissions import summary
from glozz_io.files.reading import LoadedFile, load_all, safe_id
from glozz_io.files.registry import READABLE, WRITABLE, known_format
from glozz_io.files.source import Options, Source
from glozz_io.files.writing import Destination, Guard
from glozz_io.formats import html_page
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.inception import example, layers, original
from glozz_io.formats.inception.cas.cas_xmi import CasWriter, Value, parse_xmi
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.formats.inception.layer_reader import LayerReader
from glozz_io.formats.inception.layers import RELATION_TYPE, SOURCE, TARGET, is_coreference
from glozz_io.formats.inception.pre_annotation import PreAnnotation
from glozz_io.formats.inception.project import project_zip
from glozz_io.formats.tables.csv_files import Cell, csv_bytes
from glozz_io.formats.tables.edits import TableOfEdits
from glozz_io.formats.tables.rows import CHAIN_COLUMNS, DOCUMENT_COLUMNS, MENTION_COLUMNS, Tables
from glozz_io.limits import MEGABYTE
from glozz_io.pages.differences import differences_page, in_context
from glozz_io.pages.rendering import render
from glozz_io.pages.report import Section, report_page
from glozz_io.scheme.ancor import COREFERENCE_RELATIONS, MENTION_FEATURES, new_value
from glozz_io.scheme.blind import is_blind, make_blind
from glozz_io.scheme.disagreements import matches
from glozz_io.scheme.entity_labels import Labeller
from glozz_io.scheme.relations import complete_relations, is_pronoun, relation_type, words_of
from glozz_io.text.alignment import Alignment
from glozz_io.text.coverage import guessed_ranges, worked_ranges, worked_words
from glozz_io.text.plurals import counted
from glozz_io.text.segmentation import WordIndex, split_lines

__all__ = [
    "CHAIN_COLUMNS",
    "COREFERENCE_RELATIONS",
    "COREFERENCE_TYPES",
    "DOCUMENT_COLUMNS",
    "MEGABYTE",
    "MENTION_COLUMNS",
    "MENTION_FEATURES",
    "READABLE",
    "RELATION_TYPE",
    "SOURCE",
    "TARGET",
    "VOTES",
    "WRITABLE",
    "Alignment",
    "AnnotationBuilder",
    "Cas",
    "CasWriter",
    "Cell",
    "Destination",
    "Guard",
    "Labeller",
    "LayerReader",
    "LoadedFile",
    "Options",
    "PreAnnotation",
    "Section",
    "Source",
    "Span",
    "TableOfEdits",
    "Tables",
    "Value",
    "WordIndex",
    "complete_relations",
    "counted",
    "csv_bytes",
    "differences_page",
    "discover",
    "example",
    "guessed_ranges",
    "html_page",
    "in_context",
    "is_blind",
    "is_coreference",
    "is_pronoun",
    "is_within",
    "join_touching",
    "known_format",
    "layers",
    "load_all",
    "make_blind",
    "matches",
    "new_value",
    "original",
    "parse_xmi",
    "project_zip",
    "relation_type",
    "render",
    "report_page",
    "safe_id",
    "safe_xml",
    "set_chains",
    "split_lines",
    "summary",
    "words_of",
    "worked_ranges",
    "worked_words",
]
