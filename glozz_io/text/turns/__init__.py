"""The grammar of turns, for plain text, word processors and subtitles: times, names, headings."""
