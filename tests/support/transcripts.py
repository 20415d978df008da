"""One made-up exchange, in each format of transcript."""

import json

CHAT = """@UTF8
@Begin
@Participants:\tLEA Léa Adult, ROY Mme_Roy Adult
*LEA:\tje cherche
\tla gare \x151000_2000\x15
%com:\tsans parole
*ROY:\telle est loin \x153000_4000\x15
@End
"""
VTT = """WEBVTT

un
00:01.000 --> 00:01.500
<v Léa>je cherche la

NOTE sans parole

deux
00:01.500 --> 00:02.000
<i>gare</i>

00:03.000 --> 00:04.000
<v Mme Roy>elle est loin</v>
"""
SRT = """1
00:00:01,000 --> 00:00:01,500
Léa : je cherche la

2
00:00:01,500 --> 00:00:02,000
gare

3
00:00:03,000 --> 00:00:04,000
Mme Roy : elle est loin
"""
_SEGMENTS = [("Léa", " je cherche la", 1), ("Léa", " gare", 2), ("Mme Roy", " elle est loin", 3)]
WHISPER = json.dumps(
    {
        "segments": [{"speaker": s, "text": x, "start": t, "end": t + 1} for s, x, t in _SEGMENTS],
        "avg_logprob": float("nan"),
    }
)
TEICORPO = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><listPerson>
<person><altGrp><alt type="A"/></altGrp><persName>Léa</persName></person>
<person xml:id="B"><persName>Mme Roy</persName></person></listPerson></teiHeader><text>
<timeline unit="ms"><when xml:id="a" interval="1000"/><when xml:id="b" interval="3000"/></timeline>
<body><annotationBlock who="A" start="#a"><u><seg>je cherche</seg><pause/><seg>la gare</seg>
<incident><desc>toux</desc></incident></u><spanGrp><span>glose</span></spanGrp></annotationBlock>
<u who="#B" start="#b">elle est loin</u></body></text></TEI>"""


def eaf():
    def aligned(tier, participant, number, text):
        return (
            f'<TIER TIER_ID="{tier}" PARTICIPANT="{participant}" LINGUISTIC_TYPE_REF="u">'
            f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}" '
            f'TIME_SLOT_REF1="t{number}" TIME_SLOT_REF2="t{number + 1}"><ANNOTATION_VALUE>{text}'
            "</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>"
        )

    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{n}000"/>' for n in range(1, 5))
    return f"""<ANNOTATION_DOCUMENT VERSION="3.0"><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="t.wav"/>
</HEADER><TIME_ORDER>{slots}</TIME_ORDER>{aligned("A", "Léa", 1, "je cherche la gare")}
{aligned("B", "Mme Roy", 3, "elle est loin")}
<TIER TIER_ID="A-trad" PARENT_REF="A" LINGUISTIC_TYPE_REF="d"><ANNOTATION>
<REF_ANNOTATION ANNOTATION_ID="a9" ANNOTATION_REF="a1" LANG_REF="en">
<ANNOTATION_VALUE>I look for the station</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="u"/><LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="d"/>
</ANNOTATION_DOCUMENT>"""


def textgrid():
    """In Praat's short form."""
    tiers = {
        "phones": [(1, 2, "Z@"), (3, 4, "El")],
        "ortho": [(1, 2, "je cherche la gare"), (2, 3, "_"), (3, 4, "elle est loin")],
        "locuteur": [(1, 2, "Léa"), (3, 4, "Mme Roy")],
    }
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, 4, "<exists>", 3]
    for name, intervals in tiers.items():
        lines += ['"IntervalTier"', f'"{name}"', 0, 4, len(intervals)]
        lines += [value for start, end, text in intervals for value in (start, end, f'"{text}"')]
    return "".join(f"{line}\n" for line in lines)


def office_files(kind, body):
    """The parts of a .docx in its strict form, or of an .odt. The style S hides its text."""
    if kind == "odt":
        style = '<s:style s:name="S"><s:text-properties t:display="none"/></s:style>'
        return {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f'<o:d xmlns:o="o" xmlns:t="t" xmlns:s="s"><o:automatic-styles>{style}'
            f"</o:automatic-styles><o:body><o:text>{body}</o:text></o:body></o:d>",
        }
    space = 'xmlns:w="http://purl.oclc.org/ooxml/wordprocessingml/main"'
    return {
        "_rels/.rels": '<R><R Type="x/officeDocument" Target="word/document.xml"/></R>',
        "word/document.xml": f"<w:document {space}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f'<w:styles {space}><w:style w:styleId="S"><w:rPr><w:vanish/></w:rPr>'
        "</w:style></w:styles>",
    }
