import shutil
import subprocess

import pytest

import julei as jl


def test_version(julei):
    assert julei("--version") == (0, f"{jl.__version__}\n", "")


@pytest.mark.skipif(not shutil.which("bash"), reason="no bash")
def test_bash_completes_commands_and_choices(julei, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    assert julei("--install-completion", "--shell", "bash")[0] == 0

    def completed(line):
        words = f"COMP_WORDS=({line}); COMP_CWORD={len(line.split()) - 1}"
        script = f'. ~/.bashrc; {words}; _julei; echo "${{COMPREPLY[@]}}"'
        return subprocess.check_output(["bash", "-c", script], text=True).split()

    assert completed("julei kmeans-p") == ["kmeans-path"]
    assert completed("julei hierarchical table.csv --method ce") == ["centroid"]
