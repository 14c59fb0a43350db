"""A run in S3, through kills and outages."""

import os
import signal
import time

import pytest

from fleet import REFUSAL, SETTINGS, Fleet, audit, learn_from_one_worker
from manual import block, changed, commands, shell
from seaweed import BUCKET, KEY, SECRET, Line, s3_variables, shared_store
from training import selfplay

pytestmark = [pytest.mark.release, pytest.mark.system]

OUTAGE_SECONDS = 30


@pytest.fixture(scope="module")
def store(pytestconfig):
    shared_store(pytestconfig).wait_until_ready()
    return shared_store(pytestconfig)


@pytest.fixture
def line(store):
    with Line(store.port) as proxy:
        yield proxy


@pytest.fixture
def fleet(line, tmp_path):
    with Fleet(f"s3://{BUCKET}/{tmp_path.name}", tmp_path, s3_variables(line.port)) as started:
        yield started


@pytest.fixture
def check(protos, store, fleet, tmp_path):
    def download_and_audit(learner, killed=0):
        copy = store.download(tmp_path.name, tmp_path / "copy")
        audit(protos, copy, fleet.output_of_workers(), learner.output(), killed)
        assert SECRET not in fleet.output_of_workers() + learner.output()

    return download_and_audit


def see_the_run_go_on(learner, worker):
    worker.wait_for_a_write()
    learner.wait_for_more("train_games_total")
    learner.wait_for_more("train_steps_total")
    worker.wait_for_more("selfplay_model_steps")


def test_a_run_outlives_a_worker_its_learner_and_its_store(fleet, line, check):
    # So much search that the outage fills no buffer, and leaves the learner little to catch up on.
    slow = ["--set", "selfplay.simulations=200,selfplay.parallel_games=2"]
    learner, doomed, worker = fleet.learner(), fleet.worker(), fleet.worker(*slow)
    see_the_run_go_on(learner, doomed)

    doomed.kill()
    see_the_run_go_on(learner, worker)

    learner.kill()
    learner = fleet.learner()
    worker.wait_for_a_write()
    see_the_run_go_on(learner, worker)

    line.cut()
    mended_at = time.monotonic() + OUTAGE_SECONDS
    for member in (learner, worker):
        member.wait_until(lambda m=member: m.metric("run_store_up") == 0, "the outage to show")
    worker.wait_for_more("selfplay_games_total")
    time.sleep(max(mended_at - time.monotonic(), 0))
    line.mend()
    for member in (learner, worker):
        member.wait_for_more("run_store_up", than=0)
    see_the_run_go_on(learner, worker)

    played = worker.metric("selfplay_games_total")
    worker.stop()
    learner.stop()
    assert sum(event["games"] for event in worker.events("stored")) >= played
    check(learner, killed=1)


def test_a_write_whose_answer_is_lost_counts_once(fleet, line, check):
    learner, worker = fleet.learner(), fleet.worker()
    worker.wait_for_a_write()
    line.lose_answers(3)
    see_the_run_go_on(learner, worker)
    worker.stop()
    learner.stop()
    check(learner)


def test_a_lease_that_may_no_longer_be_written_is_an_error_and_not_an_outage(fleet, line):
    learner, worker = fleet.learner(), fleet.worker()
    see_the_run_go_on(learner, worker)
    line.refuses_lease = True
    assert learner.exit_status() == 2
    assert "the lease could not be renewed: " in learner.output()


def test_a_second_learner_is_refused_unless_the_first_has_stalled(fleet, check):
    first = fleet.learner()
    assert fleet.worker("--games", 40).exit_status() == 0
    refused = fleet.learner()
    assert refused.exit_status() == 2
    assert REFUSAL in refused.output()

    first.process.send_signal(signal.SIGSTOP)
    second = fleet.learner()
    second.metrics_url()
    worker = fleet.worker()
    see_the_run_go_on(second, worker)
    first.process.send_signal(signal.SIGCONT)
    assert first.exit_status() == 2
    see_the_run_go_on(second, worker)
    worker.stop()
    second.stop()
    check(second)


@pytest.mark.usefixtures("in_empty_folder")
def test_the_manual_trains_in_s3_and_the_other_commands_read_the_run(store, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    own = {
        "AWS_ACCESS_KEY_ID=…": f"AWS_ACCESS_KEY_ID={KEY}",
        "AWS_SECRET_ACCESS_KEY=…": f"AWS_SECRET_ACCESS_KEY={SECRET}",
        "AWS_ENDPOINT=http://store:8333": f"AWS_ENDPOINT=http://127.0.0.1:{store.port}",
    }
    *exports, learn, work, report = commands(changed(block("docs/cluster.md", "export AWS"), own))
    exported = "\n".join([*exports, "exec "])
    games = learn_from_one_worker(exported + learn, exported + work, tmp_path, SETTINGS, games=20)
    shell(exported + report)
    assert "<svg" in (tmp_path / "big.html").read_text()

    location, env = f"s3://{BUCKET}/big", s3_variables(store.port)
    selfplay("export", "--run", location, "--sgf", tmp_path / "sgf", env=env)
    assert len(list((tmp_path / "sgf").glob("*.sgf"))) == games
    asked = "boardsize 5\ngenmove b\n"
    answers = selfplay("gtp", "--model", location, "--visits", 2, stdin=asked, env=env).stdout
    assert answers.count("=") == 2


@pytest.mark.parametrize("role", ["learner", "worker"])
def test_a_wrong_key_is_an_error_and_not_an_outage(store, role):
    flags = ["--run", f"s3://{BUCKET}/refused", "--metrics", "127.0.0.1:0"]
    error = selfplay(role, *flags, env=s3_variables(store.port, "wrong-secret"), status=2).stderr
    assert f"s3://{BUCKET}/refused" in error
    assert "wrong-secret" not in error


def test_plain_http_without_leave_is_an_error_and_not_an_outage(store):
    flags = ["--run", f"s3://{BUCKET}/plain", "--metrics", "127.0.0.1:0"]
    env = s3_variables(store.port) | {"AWS_ALLOW_HTTP": "false"}
    assert f"s3://{BUCKET}/plain" in selfplay("learner", *flags, env=env, status=2).stderr
