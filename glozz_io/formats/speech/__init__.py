"""Transcripts that are lists of timed stretches: Praat, CHAT and subtitles."""
