"""Finding a transcript's recording."""

from __future__ import annotations

from pathlib import Path

_PLAYABLE = ".wav .mp3 .m4a .ogg .opus .flac .aac .mp4 .webm".split()


def is_recording(path: Path) -> bool:
    return path.suffix.lower() in _PLAYABLE


def recording_beside(transcript: Path) -> Path | None:
    """talk.wav goes with talk.trs, with talk.trs.xml, and with talk.wav.srt."""
    if not transcript.is_file():
        return None
    name = transcript.name.casefold()
    found = [
        path
        for path in transcript.parent.iterdir()
        if is_recording(path) and name.startswith(f"{path.stem.casefold()}.")
    ]
    return max(sorted(found), key=lambda path: len(path.stem)).absolute() if found else None
