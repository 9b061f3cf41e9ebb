import hashlib

import pytest

from boot_cli.batch.plan import load_plan
from boot_config.analysis import CiSettings, DiffSettings, RankSettings
from boot_config.errors import InputError
from boot_config.run import RunSettings

JOB = '[[job]]\nname = "a"\ncommand = "ci"\n'
PLAN = f'data = "draws"\n{JOB}'


@pytest.fixture
def load(tmp_path):
    def load(text, overrides=None):
        path = tmp_path / "plan.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_plan(path, overrides)

    return load


def test_jobs_fill_the_settings_of_the_command_line(load):
    plan = load(
        """
        data = "draws"
        seed = 3
        margin = 0.02
        repeats-over = "fold"
        [[job]]
        name = "auc"
        command = "ci"
        where = { n_ref = [10, "all"] }
        [[job]]
        name = "gap"
        command = "diff"
        data = ["x.csv", "y.csv"]
        seed = 0
        method = "two-level,crossed"
        repeats_over = []
        """
    )
    auc, gap = plan.jobs
    assert auc.settings == CiSettings(seed="3", repeats_over="fold", where="n_ref=10,all")
    assert gap.settings == DiffSettings(margin="0.02", method=["two-level", "crossed"])
    assert (auc.data, gap.data) == (("draws",), ("x.csv", "y.csv"))


def test_a_default_passes_over_the_jobs_that_have_no_use_for_it(load):
    top = "data = 'x'\nmargin = 0.1\nrequire = 'higher'\nunpaired = 'runs'\nlabel = 'y'\n"
    top += "threshold = 0.5\n"
    jobs = [
        "command = 'ci'\nmetric = 'mean'",
        "command = 'ci'\nagainst = 0",
        "command = 'rank'\nmetric = ['auc', 'f1']",
    ]
    text = "".join(f"[[job]]\nname = 'j{n}'\n{job}\n" for n, job in enumerate(jobs))
    mean, gate, rank = (job.settings for job in load(top + text).jobs)
    assert mean == CiSettings(metric="mean")
    assert gate == CiSettings(against=0, margin=0.1, require="higher", label="y")
    assert rank == RankSettings(unpaired="runs", label="y", metric="auc,f1", threshold=0.5)


def test_paths_are_relative_to_the_plan(load, tmp_path):
    plan = load(f'out_dir = "../out"\n{PLAN}')
    assert plan.out_dir == tmp_path.parent / "out"
    assert plan.locate("draws") == tmp_path / "draws"
    assert load(PLAN).out_dir == tmp_path / "plan_results"


def test_wildcards_are_expanded_as_a_shell_would(load, tmp_path):
    for name in ("models/b", "models/a", "plan_results", "x[1]"):
        (tmp_path / name).mkdir(parents=True)
    [job] = load(f'data = ["models/*/", "x[1]", "p*", "no*"]\n{JOB}').jobs
    assert job.data == ("models/a", "models/b", "x[1]", "p*", "no*")


def test_where_the_work_runs_is_no_option_of_the_result(load):
    [here] = load(PLAN).jobs
    [there] = load(f"{PLAN}threads = 4", {"threads": 1, "cluster": "tcp://127.0.0.1:1"}).jobs
    assert (there.settings.threads, there.settings.cluster) == (1, "tcp://127.0.0.1:1")
    assert there.options == here.options


def test_a_plan_saved_by_notepad_is_the_same_plan(load):
    saved = b"\xef\xbb\xbf" + PLAN.replace("\n", "\r\n").encode()
    assert load(saved).jobs == load(PLAN).jobs
    assert load(saved).sha256 == hashlib.sha256(saved).hexdigest()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{PLAN}resample = 9", "job 'a': unknown key 'resample'. Did you mean 'resamples'?"),
        (f"outdir = 'x'\n{PLAN}", "plan.toml: unknown key 'outdir'. Did you mean 'out_dir'?"),
        (f"{PLAN}resamples = 1", "job 'a': resamples = 1: give a whole number from 2"),
        (f"level = 95\n{PLAN}", "job 'a': level = 95: give a fraction"),
        (f"{PLAN}seed = true", "job 'a': seed = "),
        (f"{PLAN}score = {{a = 1}}\nmethod = 'x'", "job 'a': method = \"x\": choose from"),
        (f"{PLAN}item = 'q'\nno-item = true", "job 'a': key 'item' and 'no_item' contradict"),
        (f"{PLAN}no_item = true\nno-item = true", "job 'a': key 'no_item' is given twice"),
        (f"{PLAN}cluster = true", "job 'a': key 'cluster'"),
        (f"{PLAN}margin = 0.1", "job 'a': key 'margin' needs a comparison"),
        (f"{PLAN}pair = 'a:b'", "job 'a': key 'pair' applies to diff, not to ci"),
        (f"require = 'higher'\n{PLAN}", "key 'require' applies to none of the jobs"),
        (f"{PLAN}out_dir = 'x'", "job 'a': key 'out_dir' cannot stand here"),
        (f"plot = 'a.png'\n{PLAN}", "key 'plot' cannot stand here: it belongs to one job"),
        (f"{PLAN}plot = '../a.png'", "job 'a': key 'plot' must be a plain file name"),
        (f"{PLAN}plot = 'a.jpg'", "job 'a': plot = \"a.jpg\": end the file's name with"),
        (f"{PLAN}plot = ['a.png', 'a.png']", "key 'plot' names one file twice"),
        (f"{PLAN}plot = ['a.png', 'A.png']", "same file on Windows and macOS"),
        (f"{PLAN}plot_kind = 'roc'", "key 'plot_kind' needs a file in 'plot'"),
        (f"{PLAN}plot = 'a.png'\nplot_kind = ['roc', 'forest']", "for each kind"),
        (f"{PLAN}format = 'json'", "key 'format' is 'json': choose from latex, markdown, methods"),
        (f"{PLAN}save-replicates = 'a.pq'", "job 'a': key 'save-replicates' cannot stand here"),
        (f"{PLAN}data = 3", "job 'a': key 'data' is 3"),
        (f'{PLAN}data = "C:\\new"', "'single' quotes"),
        (f"out_dir = ''\n{PLAN}", "key 'out_dir' is ''"),
        (JOB, "job 'a': key 'data' is missing"),
        (f"{PLAN}[[job]]\ncommand = 'ci'", "job 2: key 'name' is missing"),
        (f"{PLAN}[[job]]\nname = 'b'", "job 'b': key 'command' is missing"),
        (
            PLAN.replace('"ci"', '"power"'),
            "job 'a': key 'command' is 'power': choose from ci, diff",
        ),
        (PLAN + JOB, "job 'a': key 'name': an earlier job, 'a'"),
        (PLAN + JOB.replace('"a"', '"A"'), "same file on Windows and macOS"),
        (PLAN.replace('"a"', '"\u00e9"') + JOB.replace('"a"', '"e\u0301"'), "same file"),
        (PLAN.replace("[[job]]", "[job]"), "double brackets"),
        ("", "no jobs"),
        ("data = draws", "line 1"),
        (PLAN.encode("utf-16"), "Save the plan as UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_job_and_key(load, text, message):
    with pytest.raises(InputError) as caught:
        load(text)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    "name", ["../a", "/a", "a/b", "a\\b", "C:a", "..", ".a", "", " a", "a\tb", "NUL", "a" * 151]
)
def test_a_name_must_be_a_plain_file_name(load, name):
    with pytest.raises(InputError, match="key 'name'"):
        load(PLAN.replace('"a"', f"'{name}'"))


def test_a_missing_plan_is_bad_input(tmp_path):
    for path in (tmp_path / "none.toml", tmp_path):
        with pytest.raises(InputError, match="Give the path of a plan"):
            load_plan(path)


def test_verify_goes_with_neither_force_nor_dry_run():
    for other in ("force", "dry_run"):
        with pytest.raises(InputError, match="contradict"):
            RunSettings(verify=True, **{other: True})


def test_the_study_plan_pins_the_registered_rule(project):
    jobs = {job.name: job for job in load_plan(project / "config" / "phase05.toml").jobs}
    decision = jobs["d_minus_e"].settings
    assert decision.method == ("two-level", "crossed", "crossed-t")
    assert (decision.named_pairs, decision.resamples) == ((("d", "e"),), 2000)
    assert jobs["auc"].settings.method == ("two-level", "sampling-level")
    assert jobs["auc_audit"].settings.method == ("stratified",)
