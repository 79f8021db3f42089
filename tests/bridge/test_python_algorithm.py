"""A user's own algorithm in WEKA: the grey wolf of examples/, through PythonAlgorithm."""

import re
import shutil

import numpy as np
import pytest
from bridge.support import IRIS, ROOT, Build, build, clusterer, iris, labels, run_weka, wait_until
from jpype import JClass, JException

from weka_swarm import search
from weka_swarm.bridge.compiling import NOTICE
from weka_swarm.bridge.instances import to_table
from weka_swarm.loading import load_class
from weka_swarm.table import Table

EXAMPLE = ROOT / "examples" / "gwo.py"


@pytest.fixture
def gwo(tmp_path):
    folder = tmp_path / "mes idées"
    folder.mkdir()
    return shutil.copy(EXAMPLE, folder / "gwo.py")


def naming(path, options=""):
    return f"{JClass('weka.core.Utils').joinOptions(['-class', f'{path}:GWOKMeans'])} {options}"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_the_manual_shows_the_example_whole():
    manual = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
    assert EXAMPLE.read_text(encoding="utf-8") in manual


def test_the_manuals_second_example_finds_k(tmp_path):
    manual = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
    (tmp_path / "best.py").write_text(re.findall(r"(?s)```python\n(.*?)```", manual)[1], encoding="utf-8")
    blobs = np.random.default_rng(0).normal(size=(200, 4)) + 20 * np.eye(4).repeat(50, axis=0)
    found = search.fit(load_class(f"{tmp_path / 'best.py'}:BestK")(n_clusters=8), Table.of_numbers(blobs))
    assert list(found.model.sizes) == [50] * 4


def test_the_wolves_improve_on_their_start_without_k_means(jvm):
    table, wolf = to_table(iris()), load_class(f"{EXAMPLE}:GWOKMeans")
    histories = np.array(
        [search.fit(wolf(n_clusters=3, random_state=s), table).model.history for s in range(5)]
    )
    assert (histories[:, -1] < 0.9 * histories[:, 0]).sum() >= 4
    assert histories[:, -1].min() < 1.02 * 6.9981  # the optimum of Iris


def test_weka_gives_what_python_gives_with_options_budget_and_history(transport, gwo):
    model = build("PythonAlgorithm", iris(), naming(gwo, "-pack-size 30 -N 3 -S 7 -max-evaluations 600"))
    wolf = load_class(f"{gwo}:GWOKMeans")(pack_size=30, n_clusters=3, random_state=7, max_evaluations=600)
    expected = search.fit(wolf, to_table(iris()))
    assert list(labels(model, iris())) == list(expected.labels)
    assert list(model.getHistory()) == list(expected.model.history)
    assert list(model.getHistoryEvaluations()) == list(range(30, 601, 30))
    assert "GWOKMeans" in model.toString()


def test_an_edit_counts_at_the_next_build_and_a_mistake_shows_its_line(transport, gwo):
    def pack_size():
        return build("PythonAlgorithm", iris(), naming(gwo, "-I 2")).getHistoryEvaluations()[0]

    assert pack_size() == 20
    edit(gwo, "option(20", "option(40")
    assert pack_size() == 40
    edit(gwo, "2 * r2", "2 * r3")
    with pytest.raises(JException) as raised:
        pack_size()
    text = str(raised.value.getMessage())
    assert re.search(r'(?s)last\):\n  File "[^\n]*gwo.py", line \d+, in cycles.*2 \* r3.*NameError', text)
    assert "weka_swarm" not in text
    assert "doctor" not in text
    edit(gwo, "2 * r3", "2 * r2")
    assert pack_size() == 40


@pytest.mark.parametrize(
    ("old", "new", "options", "complaint"),
    [
        ("", "", "-pak-size 3", "no option -pak-size. Did you mean -pack-size"),
        ("", "", "-pack-size 2", "at least 3"),
        ("", "", "-N -3", "at least 1"),
        ("@dataclass(frozen=True, kw_only=True)", "", "", "needs @dataclass"),
        ('option(20, "The number of wolves.", minimum=3)', "20", "", r"GWOKMeans.pack_size with option\("),
        ("(PopulationSearch):", ":", "", "must be a subclass"),
    ],
)
def test_usual_slips_are_named(jvm, gwo, old, new, options, complaint):
    edit(gwo, old, new)
    with pytest.raises(JException, match=complaint):
        build("PythonAlgorithm", iris(), naming(gwo, options))


def test_without_a_class_it_asks_for_one(jvm):
    with pytest.raises(JException, match="Name your algorithm"):
        build("PythonAlgorithm", iris())


def test_the_classs_own_default_k_holds(jvm, gwo):
    edit(gwo, "    pack_size:", '    n_clusters: int = option(4, "k", flag="N")\n    pack_size:')
    assert build("PythonAlgorithm", iris(), naming(gwo, "-I 2")).numberOfClusters() == 4
    assert build("PythonAlgorithm", iris(), naming(gwo, "-I 2 -N 2")).numberOfClusters() == 2


def test_options_survive_a_copy_and_a_command_line(jvm):
    model = clusterer("PythonAlgorithm", naming(r"C:\new idées\gwo.py", '-N 3 -- -c 2 -label "a b"'))
    copy = JClass("weka.clusterers.AbstractClusterer").makeCopy(model)
    copy.setOptions(copy.getOptions())
    assert copy.getPythonClass() == r"C:\new idées\gwo.py:GWOKMeans"
    assert (copy.getNumClusters(), copy.getClassOptions()) == (3, '-c 2 -label "a b"')
    assert list(copy.getOptions()) == list(model.getOptions())


def test_a_build_that_compiles_says_so_and_the_next_does_not(transport, gwo):
    def notices():
        # Not capfd: on Windows, Java keeps the handle that the stream had when it started.
        system, printed = JClass("java.lang.System"), JClass("java.io.ByteArrayOutputStream")()
        usual = system.err
        system.setErr(JClass("java.io.PrintStream")(printed))
        try:
            build("PythonAlgorithm", iris(), naming(gwo, "-I 2"))
        finally:
            system.setErr(usual)
        return str(printed).count(NOTICE)

    edit(gwo, "import numpy", "import numba; numba.njit(lambda: 1)(), numba.njit(lambda: 2)()\nimport numpy")
    assert [notices(), notices()] == [1, 0]


def test_stop_ends_it(transport, gwo):
    started = gwo.with_name("started")
    edit(
        gwo,
        "        leaders, leader_errors = wolves",
        f"        open({str(started)!r}, 'w').close()\n        leaders, leader_errors = wolves",
    )
    running = Build("PythonAlgorithm", iris(), naming(gwo, "-I 10000000"))
    wait_until(started.exists)
    running.stop()
    assert "The build was stopped" in running.failure(5)


def test_stock_weka_runs_it_and_its_saved_model_needs_neither_python_nor_the_file(installed_home, gwo):
    edit(gwo, "import numpy", "print('the file runs')\nimport numpy")
    saved, own = gwo.with_name("wolf.model"), ["-class", f"{gwo}:GWOKMeans", "-pack-size", "30", "-N", "3"]
    trained = run_weka(installed_home, ".PythonAlgorithm", "-t", IRIS, "-d", saved, *own)
    assert "the file runs" in trained
    predict = [installed_home, ".PythonAlgorithm", "-l", saved, "-T", IRIS, "-p", "0"]
    assert "the file runs" not in run_weka(*predict)
    gwo.unlink()
    predicted = re.findall(r"(?m)^\d+ (\d)", run_weka(*predict, WEKA_SWARM_PYTHON=str(gwo)))
    assert len(predicted) == 150
    assert len(set(predicted)) == len(set(predicted[::50])) == 3  # the class is among the attributes
    assert predicted == [label for label in predicted[::50] for _ in range(50)]
