"""However the command ends, earlier files stay as they were."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from julei.present.outputs import FORMATS

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and ulimit")


def command(before, *arguments):
    """The command, after some lines of Python."""
    code = (
        f"import resource, signal, julei as jl\nfrom julei.cli import app, main\n{before}\nmain()"
    )
    return [sys.executable, "-B", "-c", code, *map(str, arguments)]


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_full_disk_gives_one_message_in_every_format(tmp_path, examples):
    earlier = {f"result{extension}": "earlier" for extension in FORMATS}
    for name, text in earlier.items():
        (tmp_path / name).write_text(text)
    each_format = f"""
import matplotlib.font_manager, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))
sys.exit(min(app.run([*sys.argv[1:], "-o", name]) for name in {list(earlier)}))"""
    ended = subprocess.run(
        command(each_format, "hierarchical", examples / "us_arrests.csv", "-k", 3),
        cwd=tmp_path, capture_output=True, text=True,
    )  # fmt: skip
    said = [line for line in ended.stderr.splitlines() if not line.startswith("julei: Row names")]
    assert said == [f"julei: error: Cannot write {name}: File too large." for name in earlier]
    assert (ended.returncode, contents(tmp_path)) == (2, earlier)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
def test_a_full_disk_under_stdout_gives_one_message(examples):
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(
            command("", "inspect", examples / "nile.csv"), stdout=full, stderr=subprocess.PIPE
        )
    assert ended.returncode == 2
    assert ended.stderr == b"julei: error: [Errno 28] No space left on device\n"


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_a_signal_while_the_second_file_is_written(name, status, tmp_path, examples):
    earlier = {"groups.csv": "earlier", "tree.nwk": "earlier"}
    for file, text in earlier.items():
        (tmp_path / file).write_text(text)
    before = f"jl.Tree.to_newick = lambda _: signal.raise_signal(signal.{name})"
    arguments = ["hierarchical", examples / "us_arrests.csv", "-k", 3]
    ended = subprocess.run(
        command(before, *arguments, "-o", "groups.csv", "-o", "tree.nwk"),
        cwd=tmp_path, capture_output=True, text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )  # fmt: skip
    assert ended.returncode == status
    assert "Traceback" not in ended.stderr
    assert contents(tmp_path) == earlier


def test_a_signal_that_lands_in_a_finalizer_is_not_lost():
    before = """import time
class Brief:
    def __del__(self): signal.raise_signal(signal.SIGTERM)
def run(before_work):
    before_work()
    Brief()
    for _ in range(3000): time.sleep(0.01)
app.run = run"""
    ended = subprocess.run(command(before), capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (143, "julei: interrupted\n")


def test_ctrl_c_ends_a_local_cluster_in_one_line():
    before = """from julei.cli.scheduler import connected
signal.signal(signal.SIGINT, signal.default_int_handler)
def run(before_work):
    before_work()
    with connected("local"):
        signal.raise_signal(signal.SIGINT)
app.run = run"""
    # The workers share the pipes, so this returns only once they have ended too.
    ended = subprocess.run(command(before), capture_output=True, text=True, timeout=120)
    assert (ended.returncode, ended.stderr) == (130, "julei: interrupted\n")


@pytest.mark.parametrize("module", ["julei.cli.app", "numpy", "pandas", "julei.assess.choose"])
def test_ctrl_c_during_an_import_is_clean_and_in_the_users_language(module, examples, tmp_path):
    code = f"""import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:  # Compiled libraries turn it into another error.
                if name == "julei.cli.app":
                    raise
                raise ImportError from None
sys.meta_path.insert(0, Interrupter())
from julei.cli import main
main()"""
    arguments = ["hierarchical", examples / "us_arrests.csv", "--lang", "zh", "-o", "a.csv"]
    ended = subprocess.run(
        [sys.executable, "-c", code, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert (ended.returncode, ended.stderr.splitlines()[-1]) == (130, "julei: 已中断")
    assert "Traceback" not in ended.stderr
    assert contents(tmp_path) == {}
