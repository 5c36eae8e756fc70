from groundwire.cli.terminal import progress_bars


def test_a_log_file_sees_each_tenth_while_the_work_runs(capsys):
    with progress_bars() as update:
        for done in range(36):
            update("Questions", done, 100)
        written = capsys.readouterr().err
    assert written.splitlines() == [f"Questions: {done} of 100" for done in (10, 20, 30)]
