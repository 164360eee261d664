"""`permimp setup`: the new workbook, run without flags, gives what its source gives with them."""

import openpyxl
import pytest
from click.testing import CliRunner
from openxml_audit import OpenXmlValidator

from permimp.cli.commands import build_commands
from permimp.output.names import WORKBOOK
from tests.excel.books import numbers, save_book
from tests.samples import make_frame

QUICK = ["--target=y", "--model=linear", "--repeats=3", "--cv-repeats=1", "--format=none"]


@pytest.fixture
def permimp(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        done = CliRunner().invoke(build_commands("en"), arguments, obj=["permimp"])
        assert done.exit_code == status, done.output or done.exception
        return done.output

    return call


def survey(folder):
    frame = make_frame(rows=60).round(4).astype(object)
    frame.columns = ["N1", "N2", "dose (mg)", "N3", "y"]
    frame.iloc[3, 0], frame.iloc[7, 1] = "NA", 999
    frame["=site"] = ["012", "1/2", "<r>x</r>"] * 20
    frame[:40].to_csv(folder / "a [1].csv", index=False, sep=";", encoding="gbk")
    frame[40:].iloc[:, ::-1].to_csv(folder / "b.csv", index=False)


@pytest.mark.parametrize(
    "flags",
    [
        ["--features=N1:dose", "--group=pair=N1:N2", "--lang=en"],
        ["--test-file=b.csv", "--exclude=N3", "--lang=zh"],
    ],
)
def test_a_text_file_and_its_flags_become_a_workbook(permimp, tmp_path, flags):
    survey(tmp_path)
    flags = [*QUICK, *flags, "--missing=impute", "--blank-codes=N1:N2=999"]
    assert "permimp run book.xlsx" in permimp("setup", "a [1].csv", *flags, "--out=book.xlsx")
    permimp("run", "book.xlsx", "--out=from_book")
    permimp("run", "a [1].csv", *flags, "--out=from_flags")
    assert numbers(tmp_path / "from_book" / WORKBOOK) == numbers(tmp_path / "from_flags" / WORKBOOK)
    assert OpenXmlValidator().validate(tmp_path / "book.xlsx").errors == []
    data = openpyxl.load_workbook(tmp_path / "book.xlsx").worksheets[0]
    assert [data[cell].data_type for cell in ("A2", "F1", "F2")] == ["n", "s", "s"]


def test_a_question_that_the_copy_would_lose_is_asked_first(permimp, tmp_path):
    def hide(sheet):
        sheet.row_dimensions[9].hidden = True

    save_book(tmp_path / "data.xlsx", hide, top=4, left=2)
    assert "--hidden" in permimp("setup", "data.xlsx", "--out=book.xlsx", status=2)
    assert not (tmp_path / "book.xlsx").exists()
    permimp("setup", "data.xlsx", "--hidden=skip", "--out=book.xlsx")
    assert openpyxl.load_workbook(tmp_path / "book.xlsx")["Data"].max_row == 1 + 59


def test_nothing_of_the_users_is_replaced(permimp, tmp_path):
    before = save_book(tmp_path / "data.xlsx").read_bytes()
    permimp("setup", "data.xlsx", "--out=data.xlsx", "--overwrite", status=2)
    assert (tmp_path / "data.xlsx").read_bytes() == before
    assert "“yy”" in permimp("setup", "data.xlsx", "--target=yy", "--out=book.xlsx", status=2)
    groups = ("--group=a=dose,site", "--group=b=dose,noise")
    assert "“dose”" in permimp("setup", "data.xlsx", *groups, "--out=book.xlsx", status=2)
    permimp("setup", "data.xlsx", "--out=book.xlsx")
    permimp("setup", "data.xlsx", "--out=book.xlsx", status=2)
    permimp("setup", "data.xlsx", *QUICK, "--out=book.xlsx", "--overwrite")
    permimp("run", "book.xlsx", "--out=run")
    assert "holds data" in permimp(
        "export", f"run/{WORKBOOK}", "book.xlsx", "--overwrite", status=2
    )
    openpyxl.load_workbook(tmp_path / "book.xlsx").save(tmp_path / "book.xlsx")
    permimp("setup", "data.xlsx", "--out=book.xlsx", "--overwrite", status=2)
