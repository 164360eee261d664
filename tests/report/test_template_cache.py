from permimp.report.templating import Templates


def test_a_compiled_template_keeps_nothing_of_an_earlier_run(tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en/report.j2").write_text("{{ 2|cases }}", encoding="utf-8")
    for noun in ("patients", "mixes"):
        templates = Templates(tmp_path, {"cases": f"{{}} {noun}".format})
        assert templates.render("en/report.j2") == f"2 {noun}"
