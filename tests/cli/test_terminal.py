import pytest
from click.testing import CliRunner

from groundwire.cli import main
from groundwire.cli.terminal import progress_bars
from tests.release.scene import flags
from tests.standins.world import QUESTION, answer


def test_a_log_file_sees_each_tenth_while_the_work_runs(capsys):
    with progress_bars() as update:
        for done in range(36):
            update("Questions", done, 100)
        written = capsys.readouterr().err
    assert written.splitlines() == [f"Questions: {done} of 100" for done in (10, 20, 30)]


@pytest.mark.parametrize("more", [[], ["--json"]])
def test_redirected_output_is_utf8_whatever_the_code_page(world, more):
    world.replies["answer"] = lambda _: answer("Dvořák, é")
    arguments = ["ask", QUESTION, *flags(world.settings()), *more]
    ended = CliRunner(charset="cp1252").invoke(main, arguments)
    assert ended.exit_code == 0
    assert "Dvořák, é" in ended.stdout_bytes.decode()
