"""The memory of corrections: what a person's work teaches at once, without any training."""

from model.memory.examples import MENTION, OPENS_ENTITY, Correction
from model.memory.lesson import Lesson
from model.memory.memory import Memory, TextMemory
from model.memory.tally import Count, Tally, tally
from model.memory.taught import Reason, Taught
from model.memory.work import Confirmed, Work

__all__ = [
    "MENTION",
    "OPENS_ENTITY",
    "Confirmed",
    "Correction",
    "Count",
    "Lesson",
    "Memory",
    "Reason",
    "Tally",
    "Taught",
    "TextMemory",
    "Work",
    "tally",
]
