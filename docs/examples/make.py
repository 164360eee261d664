"""Makes the example reports beside this file, and a picture of three Word pages of each."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from sklearn.datasets import load_diabetes

from permimp.messages import LANGUAGES, Language
from permimp.options import parse_options
from permimp.workflow.run import run

HERE = Path(__file__).resolve().parent
LABELS = {
    "target": {"en": "disease progression", "zh": "病情进展"},
    "age": {"en": "age", "zh": "年龄"},
    "sex": {"en": "sex", "zh": "性别"},
    "bmi": {"en": "body mass index", "zh": "体质指数"},
    "bp": {"en": "blood pressure", "zh": "平均血压"},
    "s1": {"en": "total cholesterol", "zh": "总胆固醇"},
    "s2": {"en": "LDL", "zh": "低密度脂蛋白"},
    "s3": {"en": "HDL", "zh": "高密度脂蛋白"},
    "s4": {"en": "cholesterol ratio", "zh": "胆固醇比值"},
    "s5": {"en": "log triglycerides", "zh": "甘油三酯对数"},
    "s6": {"en": "blood sugar", "zh": "血糖"},
}
# Linux has neither 宋体 nor 黑体, and would set both in one sans-serif font.
FONTS = """<fontconfig><include>/etc/fonts/fonts.conf</include>
<alias binding="same"><family>宋体</family>
  <accept><family>Noto Serif CJK SC</family></accept></alias>
<alias binding="same"><family>黑体</family>
  <accept><family>Noto Sans CJK SC</family></accept></alias>
</fontconfig>"""
PAGES = ("-f", "4", "-l", "6")
GAP = 24


def make(lang: Language, scratch: Path) -> None:
    options = {
        "target": "target",
        "categorical": "sex",
        "label": {column: names[lang] for column, names in LABELS.items()},
        "lang": lang,
        "format": "md,docx",
        "out": scratch / lang,
    }
    outcome = run(load_diabetes(as_frame=True, scaled=False).frame, parse_options(options))
    markdown, word = outcome.reports
    for figure in outcome.folder.glob("*_files/*.png"):
        shrink(figure, HERE / lang / figure.relative_to(outcome.folder), 900)
    shutil.copy(markdown, HERE / lang)

    profile = f"-env:UserInstallation={(scratch / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", scratch, word]
    (scratch / "fonts.conf").write_text(FONTS, encoding="utf-8")
    fonts = {"FONTCONFIG_FILE": str(scratch / "fonts.conf")}
    subprocess.run(convert, check=True, env=os.environ | fonts)
    pdf = scratch / f"{word.stem}.pdf"
    subprocess.run(["pdftoppm", "-png", "-r", "150", *PAGES, pdf, scratch / lang], check=True)
    side_by_side(sorted(scratch.glob(f"{lang}-*.png"))).save(scratch / "pages.png")
    shrink(scratch / "pages.png", HERE.parent / "images" / f"report-pages-{lang}.png", 2100)


def side_by_side(pages: list[Path]) -> Image.Image:
    width, height = Image.open(pages[0]).size
    strip = Image.new("RGB", (len(pages) * (width + GAP) + GAP, height + 2 * GAP), "lightgrey")
    for number, page in enumerate(pages):
        strip.paste(Image.open(page), (GAP + number * (width + GAP), GAP))
    return strip


def shrink(source: Path, destination: Path, width: int) -> None:
    """Print quality would make the repository heavy."""
    image = Image.open(source).convert("RGB")
    image.thumbnail((width, 10 * width), Image.Resampling.LANCZOS)
    destination.parent.mkdir(parents=True, exist_ok=True)
    image.quantize(64).save(destination, optimize=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for language in LANGUAGES:
            make(language, Path(folder))
