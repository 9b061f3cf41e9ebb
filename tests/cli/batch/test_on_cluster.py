"""--cluster changes no byte of any result."""

import shutil

import pytest

import boot
import boot.analysis.run
import boot.parallel.cluster
import boot.parallel.workers
import boot.tables.read
from boot.report.frames import frame_of
from boot_cli.app import run
from boot_config.analysis import DiffSettings
from local_cluster import closed_port, local_cluster
from plans import draws_text

pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture(autouse=True)
def sending_even_little_work(monkeypatch):
    monkeypatch.setattr(boot.parallel.workers, "SHORTEST_TO_SEND", 1e-6)


def test_a_plan_gives_the_bytes_of_one_machine(study, cluster):
    before = cluster.tasks_done()
    assert study.run("--cluster", cluster.address) == 0
    assert cluster.tasks_done() > before
    assert study.run("--verify") == 0


def test_a_plan_on_a_partitioned_study(study, cluster):
    shutil.rmtree(study.draws)
    for platform in ("dao", "polis"):
        folder = study.draws / f"platform={platform}"
        folder.mkdir(parents=True)
        for number in range(3):
            lines = draws_text(number, [platform], platform).splitlines(keepends=True)
            (folder / f"{number}.csv").write_text("".join(x.partition(",")[2] for x in lines))
    before = cluster.tasks_done()
    assert study.run("--cluster", cluster.address) == 0
    assert cluster.tasks_done() > before
    assert study.run("--verify") == 0


@pytest.mark.parametrize(
    "command",
    [
        "ci {draws} --method all",
        "diff {draws} --method two-level,sampling-level --exact --interval bca --simultaneous",
        "coverage --studies 200 --resamples 100",
    ],
)
def test_a_command(study, cluster, tmp_path, command):
    arguments = [word.format(draws=study.draws) for word in command.split()]
    here, there, before = tmp_path / "here.csv", tmp_path / "there.csv", cluster.tasks_done()
    assert run([*arguments, "--out", str(here)]) == 0
    assert run([*arguments, "--out", str(there), "--cluster", cluster.address]) == 0
    assert cluster.tasks_done() > before
    assert there.read_bytes() == here.read_bytes()


def test_a_client_in_python(study, cluster):
    assert boot.diff(study.draws, cluster=cluster.client).equals(boot.diff(study.draws))


def test_a_worker_killed_midway(study, cluster):
    study.write_draws(platforms="abcdefgh")
    settings = DiffSettings(resamples=200_000, cluster=cluster.address)
    data = boot.tables.read.read_study(study.draws, settings)
    victims = [cluster.workers[0]]

    def kill_once(done, total):
        if victims:
            cluster.kill(victims.pop())

    there = frame_of(boot.analysis.run.analyse(data, settings, progress=kill_once))
    assert not victims
    assert there.equals(boot.diff(study.draws, resamples=200_000))


def test_an_unreachable_cluster_stops_a_run_that_needs_it(study, monkeypatch, capsys):
    monkeypatch.setattr(boot.parallel.cluster, "CONNECT_TIMEOUT", 0.2)
    with closed_port() as address:
        assert study.run("--cluster", address) == 2
        assert "no Dask scheduler answers" in capsys.readouterr().err
        assert not study.out.exists()
        assert study.run() == 0
        assert study.run("--cluster", address) == 0
