import json

import pytest

from glozz_io import FormatError


def vtt(*captions):
    """Each lasts a second, and the next follows at once."""
    blocks = (f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{text}\n" for n, text in enumerate(captions))
    return {"t.vtt": "WEBVTT\n\n" + "\n".join(blocks)}


@pytest.mark.parametrize(
    ("captions", "text"),
    [
        (["le pain", "le pain\nest sec", "est sec\net dur"], "le pain est sec et dur"),
        (
            ["non<00:00.5><c> non</c>", "non non", "non non\nnon<00:02.5><c> non</c>", "non non"],
            "non non non non",
        ),
        (["Non.", "Non.", "Jamais."], "Non.\nNon.\nJamais."),
        (
            ["<u>Va</u> là.", "Va là.", "Va <u>là.</u>", "<u>Va</u> là.", "Va <u>là.</u>"],
            "Va là.\nVa là.",
        ),
        (["née en\n1984", "{rire} {\\an8}à <i>Lyon</i>"], "née en 1984 {rire} à Lyon"),
        (["de 10:00:00,000 à\n12:00:00,000 pile"], "de 10:00:00,000 à 12:00:00,000 pile"),
        (["10:30 déjà", "1 &lt; 2 &amp; l&#39;été"], "10:30 déjà 1 < 2 & l'été"),
    ],
)
def test_each_word_is_read_as_often_as_it_was_said(read_file, captions, text):
    assert read_file(vtt(*captions)).text == text


def test_each_line_of_a_cue_can_have_its_speaker(read_file):
    document = read_file(vtt("Léa: oui\nTom: non", "Léa: si\nsi si"))
    assert [u.speaker for u in document.utterances] == ["Léa", "Tom", "Léa"]
    voiced = read_file(vtt("<v No&#235;l>oui //S2: ah // bon"))
    assert [u.speaker for u in voiced.utterances] == ["Noël", "S2", "Noël"]


@pytest.mark.parametrize("end", ["00:00:0", "00:00:03,000 --", "00:00:03,000 --> 00:"])
def test_subtitles_that_stop_in_their_times_are_refused(read_file, end):
    with pytest.raises(FormatError, match=r"t.srt:6: .*cut short"):
        read_file({"t.srt": f"1\n00:00:01,000 --> 00:00:02,000\noui\n\n2\n{end}"})


def test_whisper_cpp_is_read_and_no_time_or_letter_breaks_the_output(read_file):
    parts = [{"offsets": {"from": 500, "to": 1e24}, "text": " Il dort."}]
    (turn,) = read_file({"t.json": json.dumps({"model": {}, "transcription": parts})}).utterances
    assert (turn.start_time, turn.end_time) == (0.5, None)
    with pytest.raises(FormatError, match="not as Whisper writes it"):
        read_file({"t.json": '{"segments": [{"text": "\\ud83c"}]}'})
