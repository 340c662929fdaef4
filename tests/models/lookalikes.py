"""Folders and sheets laid out as the public databases are, with contents of our own making.

Each builder takes a folder and the `Coded` movements, and returns the sheet's path. Clips are
written by `write(path, coded, name)`, where `name(number)` is a frame's file name. The default
leaves empty files, which is enough for reading a dataset; pass another to get real frames.
"""

from dataclasses import dataclass

from openpyxl import Workbook


@dataclass(frozen=True)
class Coded:
    subject: int
    number: int
    label: str
    onset: int = 8
    apex: int | str = 10
    offset: int = 12
    action_units: int | str = 12


MOVEMENTS = (
    Coded(1, 1, "happiness"),
    Coded(1, 2, "disgust", action_units="4+L10"),
    Coded(2, 1, "surprise", action_units="1+2"),
)


def empty_frames(folder, coded, name="img{}.jpg".format):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(coded.onset, max(coded.offset, coded.onset + 4) + 1):
        (folder / name(number)).touch()


def empty_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def workbook(path, rows, **further_sheets):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for name, own in further_sheets.items():
        sheet = book.create_sheet(name.replace("_", " "))
        for row in own:
            sheet.append(row)
    path.parent.mkdir(parents=True, exist_ok=True)
    book.save(path)
    return path


def _headings(text):
    return [heading or None for heading in text.split("|")]


def casme_ii(folder, movements=MOVEMENTS, write=empty_frames, copy="CASME2_RAW_selected"):
    header = "Subject|Filename||OnsetFrame|ApexFrame|OffsetFrame||Action Units|Estimated Emotion"
    rows = [_headings(header)]
    for m in movements:
        subject, clip = f"{m.subject:02}", f"EP{m.number:02}_01f"
        write(folder / copy / f"sub{subject}" / clip, m, "img{}.jpg".format)
        rows.append([subject, clip, None, m.onset, m.apex, m.offset, None, m.action_units, m.label])
    return workbook(folder / "CASME2-coding-20140508.xlsx", rows, Sheet2=[], Sheet3=[])


def casme(folder, movements=MOVEMENTS, write=empty_frames):
    rows = [_headings("Subject|Filename||OnsetF|ApexF1|ApexF2|OffsetF||Onset|Total|AU|Emotion")]
    for m in movements:
        clip = f"EP01_{m.number}"
        path = folder / "CASME_raw_selected" / f"sub{m.subject:02}" / clip
        write(path, m, f"{clip}-{{:03}}.jpg".format)
        frames = [m.onset, m.apex, "\\", m.offset]
        rows.append([m.subject, clip, None, *frames, None, 33.3, 83.3, m.action_units, m.label])
    return workbook(folder / "CASME-coded.xlsx", rows)


_SAMM_TITLE = [["SAMM look-alike"], [], ["Key"], ["Subject", "The participant's number"], *[[]] * 9]


def samm(folder, movements=MOVEMENTS, write=empty_frames):
    header = (
        "Subject|Filename|Inducement Code|Onset Frame|Apex Frame|Offset Frame|Duration|Micro|"
        "Action Units|Estimated Emotion|Objective Classes|Notes"
    )
    rows = [*_SAMM_TITLE, _headings(header)]
    for m in movements:
        subject, clip = f"{m.subject:03}", f"{m.subject:03}_1_{m.number}"
        write(folder / "SAMM" / subject / clip, m, f"{subject}_{{:05}}.jpg".format)
        frames = [m.onset, m.apex, m.offset, m.offset - m.onset + 1]
        rows.append([subject, clip, 1, *frames, "Micro - 1/2", m.action_units, m.label.title(), 1])
    return workbook(folder / "SAMM_Micro_FACS_Codes_v2.xlsx", rows)


def samm_long(folder, movements=MOVEMENTS, write=empty_frames):
    header = "Subject|Filename|Inducement Code|Onset|Apex|Offset|Duration|Type|Action Units|Notes"
    rows = [*_SAMM_TITLE[:9], _headings(header)]
    for m in movements:
        video = f"{m.subject:03}_{m.number}"
        write(folder / "SAMM_longvideos" / video, m, f"{video}_{{:04}}.jpg".format)
        frames = [m.onset, m.apex, m.offset, m.offset - m.onset + 1]
        rows.append([f"{m.subject:03}", f"{video}_1", 1, *frames, "Micro - 1/2", m.action_units])
    return workbook(folder / "SAMM_LongVideos_V2_Release.xlsx", rows)


def mmew(folder, movements=MOVEMENTS, write=empty_frames):
    header = "Subject|Filename|OnsetFrame|ApexFrame|OffsetFrame|Action Units|Estimated Emotion"
    rows = [[*_headings(header), "remarks"]]
    for m in movements:
        clip = f"S{m.subject:02}-07-{m.number:03}"
        write(folder / "Micro_Expression" / m.label / clip, m, "{}.jpg".format)
        rows.append([m.subject, clip, m.onset, m.apex, m.offset, m.action_units, m.label])
    return workbook(folder / "MMEW_Micro_Exp.xlsx", rows)


_SMIC_CLASSES = {
    "happiness": ("positive", "po"),
    "disgust": ("negative", "ne"),
    "surprise": ("surprise", "sur"),
}


def smic(folder, movements=MOVEMENTS, write=empty_frames, camera="HS"):
    for m in movements:
        label, short = _SMIC_CLASSES[m.label]
        clips = folder / "SMIC_all_cropped" / camera / f"s{m.subject}" / "micro" / label
        write(clips / f"s{m.subject}_{short}_{m.number:02}", m, "reg_image{}.bmp".format)


def smic_e(folder, movements=MOVEMENTS, write=empty_frames):
    rows = [_headings("Subject|Filename|OnsetF|OffsetF|FirstF|Emotion")]
    for m in movements:
        label, short = _SMIC_CLASSES[m.label]
        clip = f"s{m.subject}_{short}_{m.number:02}"
        path = folder / "HS_long" / "SMIC-HS-E" / "HS" / f"s{m.subject:02}" / clip
        write(path, m, "image{:06}.jpg".format)
        rows.append([m.subject, clip, m.onset, m.offset, m.onset, label])
    return workbook(folder / "HS_long" / "SMIC-HS-E_annotation.xlsx", rows)


def cas_me_2(folder, movements=MOVEMENTS, write=empty_frames):
    rows = []
    for m in movements:
        number = m.subject + 14
        video = f"{number}_01{m.number:02}sometitle"
        write(folder / "rawpic" / "rawpic" / f"s{number}" / video, m, "img{:03}.jpg".format)
        frames = [m.onset, m.apex, m.offset]
        clip = f"film{m.number}_1"
        rows.append([m.subject, clip, *frames, m.action_units, m.label, "micro-expression", "calm"])
    return workbook(
        folder / "CAS(ME)^2code_final.xlsx",
        rows,
        naming_rule1=[[index + 14, f"s{index + 14}", index] for index in range(1, 23)],
        naming_rule2=[[100 + number, f"film{number}"] for number in range(1, 10)],
    )


def cas_me_3(folder, movements=MOVEMENTS, write=empty_frames, trimmed=False):
    rows = [_headings("Subject|Filename|Onset|Apex|Offset|AU|Objective class|emotion")]
    for m in movements:
        subject, video = f"spNO.{m.subject}", " abcdefghijklm"[m.number]
        if trimmed:
            write(folder / f"spNo.{m.subject}_{video}_{m.onset}", m, "{}.jpg".format)
        else:
            write(folder / "part_A" / subject / video / "color", m, "{}.jpg".format)
            empty_frames(folder / "part_A" / subject / video / "depth", m, "{}.png".format)
        cells = [subject, video.upper(), m.onset, m.apex, m.offset, m.action_units, "IV", m.label]
        rows.append([str(cell) for cell in cells])
    return workbook(folder / "cas(me)3_part_A_ME_label_JpgIndex_v2.xlsx", rows)
