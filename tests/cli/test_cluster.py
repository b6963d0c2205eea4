import json
import sys

import numpy as np
import pytest
from distributed import Client, LocalCluster

import kernelproof
from kernelproof.cli import cluster as cluster_option

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None}
# Without this, the scheduler serves its HTTP routes on port 8787 even with no dashboard.
NO_WEB = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK, **NO_WEB) as running:
        yield running


@pytest.fixture
def data(tmp_path):
    rows = np.random.default_rng(0).normal(size=(150, 3))
    lines = [f"{u},{'ab'[int(v > 0)]},{int(u + v + w > 0)}\n" for u, v, w in rows]
    (tmp_path / "data.csv").write_text("".join(lines))
    return tmp_path / "data.csv"


def tasks_done(cluster):
    with Client(cluster, set_as_default=False) as client:
        return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_a_search_on_two_workers_equals_a_local_one(cli, cluster, data):
    command = "fit", data, "--kernel", "exp(-g*norm(x-z))", "--grid", "C=1,9", "--grid", "g=0.1,1"
    before = tasks_done(cluster)
    remote = cli(*command, "--json", "--scheduler", cluster.scheduler_address)
    assert "2 worker(s)" in remote.err
    assert all(count > before[worker] for worker, count in tasks_done(cluster).items())
    assert remote.json | {"seconds": 0} == cli(*command, "--json").json | {"seconds": 0}


def test_a_verdict_comes_back_from_a_worker(cli, cluster, data):
    options = "--kernel", "dot(x,z) + c", "--grid", "c=1,-1", "--json"
    outcome = cli("fit", data, *options, "--scheduler", cluster.scheduler_address)
    assert (outcome.code, outcome.json["verdict"]) == (1, "refuted")


def test_a_batch_on_two_workers_equals_a_local_one(cli, cluster, tmp_path):
    formulas = ["x*z", "min(x,z)", "x*", "exp(-norm(x-z)^2)", "tanh(x*z)"]
    (path := tmp_path / "b.jsonl").write_text(
        "\n".join(json.dumps({"formula": f}) for f in formulas)
    )

    def results(*options):
        outcome = cli("verify", "--batch", path, "--json", *options)
        return outcome.code, [
            json.loads(line) | {"seconds": 0} for line in outcome.out.splitlines()
        ]

    before = sum(tasks_done(cluster).values())
    assert results("--scheduler", cluster.scheduler_address) == results()
    assert sum(tasks_done(cluster).values()) >= before + len(formulas)


def test_workers_of_another_version_are_refused(cli, cluster, data, monkeypatch):
    monkeypatch.setattr(cluster_option, "__version__", "99")
    outcome = cli("fit", data, "--cv", 2, "--scheduler", cluster.scheduler_address)
    assert outcome.code == 2
    assert f"needs kernelproof 99, and has version {kernelproof.__version__}" in outcome.err


def test_a_cluster_that_is_empty_or_gone_is_bad_input(cli, data, monkeypatch):
    monkeypatch.setattr(cluster_option, "_PATIENCE", 0.5)
    with LocalCluster(n_workers=0, **LOOPBACK, **NO_WEB) as empty:
        command = "fit", data, "--cv", 2, "--scheduler", empty.scheduler_address
        assert "has no workers" in cli(*command).err
    outcome = cli(*command)
    assert (outcome.code, "no Dask scheduler answers" in outcome.err) == (2, True)


def test_without_dask_the_extra_is_named(cli, cluster, data, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = cli("fit", data, "--cv", 2, "--scheduler", cluster.scheduler_address)
    assert (outcome.code, "kernelproof[dask]" in outcome.err) == (2, True)
