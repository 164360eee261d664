from tests.excel.books import save_book
from tests.excel.test_ribbon import prepared


def test_copied_charts_stand_on_their_own_sheets_whatever_those_are_called(user, tmp_path):
    path = save_book(tmp_path / "data.xlsx", lambda sheet: sheet.parent.create_sheet("Importance"))
    book = prepared(user, path, results_in="this_workbook")
    user.click("run", book)
    sources = {
        sheet.Name: {
            cells.rpartition(".")[0].strip("$'")
            for chart in sheet.Charts
            for cells in chart.EmbeddedObject.getUsedRangeRepresentations()
        }
        for sheet in book.impl.document.Sheets
        if sheet.Charts.Count
    }
    assert {"permimp Importance", "Summary", "Stability"} <= set(sources)
    assert sources == {name: {name} for name in sources}
