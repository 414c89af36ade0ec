"""A recording leaves nothing in an experiment tracker or on the Hugging Face Hub.
The libraries are the real ones, and each talks to a mock server on this machine."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest
from conftest import loaderlab

# A case comes between these two. Its calls are all made before the recording can stop the script.
START = """
import os
from pathlib import Path

SERVER = os.environ["SERVER"]
Path("notes.txt").write_text("notes")
"""
TRAIN = """
print("All calls returned.", flush=True)

import time
import torch

layer = torch.nn.Linear(4, 1)
optimizer = torch.optim.SGD(layer.parameters(), lr=0.1)
for batch in torch.utils.data.DataLoader(torch.rand(4000, 4), batch_size=4):
    layer(batch).mean().backward()
    optimizer.step()
    time.sleep(0.02)
"""

WANDB = """
import wandb

os.environ["WANDB_MODE"] = "online"
assert wandb.login()
run = wandb.init(project="cats", mode="online", settings=wandb.Settings(mode="online"), config={"lr": 0.1})
assert wandb.config.lr == 0.1
wandb.log({"loss": 1.0})
Path(run.dir, "model.pt").write_text("weights")
artifact = wandb.Artifact("notes", type="text")
artifact.add_file("notes.txt")
run.log_artifact(artifact).wait()
run.finish()
"""
WANDB_SWEEP = """
import pytest
import wandb

with pytest.raises(RuntimeError, match="--keep-writes"):
    wandb.sweep({"method": "grid", "parameters": {"lr": {"values": [0.1]}}}, project="cats")
with pytest.raises(RuntimeError, match="--keep-writes"):
    wandb.agent("me/cats/sweep", function=print)
"""
MLFLOW = """
import mlflow

mlflow.set_tracking_uri(SERVER)
mlflow.set_experiment("cats")
with mlflow.start_run() as run:
    mlflow.log_metric("loss", 1.0)
    mlflow.log_artifact("notes.txt")

# The script knows this run and these experiments from the server.
with mlflow.start_run(run_id="ab" * 16):
    mlflow.log_param("lr", 0.1)
    mlflow.log_artifact("notes.txt")
client = mlflow.MlflowClient(tracking_uri=SERVER, registry_uri=SERVER)
client.create_run("42")
client.create_run(client.get_experiment_by_name("dogs").experiment_id)
client.create_registered_model("cats")
client.create_model_version("cats", run.info.artifact_uri)
"""
MLFLOW_ARTIFACTS = """
import mlflow

os.environ["MLFLOW_ALLOW_FILE_STORE"] = "true"
mlflow.set_tracking_uri("mlruns")
experiment = mlflow.create_experiment("cats", f"{SERVER}/api/2.0/mlflow-artifacts/artifacts")
with mlflow.start_run(experiment_id=experiment):
    mlflow.log_artifact("notes.txt")
"""
COMET = """
import comet_ml

for make in (
    lambda: comet_ml.Experiment(project_name="cats", disabled=False),
    lambda: comet_ml.Experiment(disabled=None),
    lambda: comet_ml.start(online=True),
    lambda: comet_ml.start(mode="get", experiment_key="ab" * 16),
):
    experiment = make()
    experiment.log_metric("loss", 1.0)
    experiment.log_model("cats", "notes.txt")
    experiment.log_artifact(comet_ml.Artifact("notes", "text"))
    experiment.end()
"""
HUB = """
import huggingface_hub as hub

repo = hub.create_repo("cats").repo_id
assert repo == "me/cats"
assert hub.create_repo("us/cats", repo_type="dataset").repo_type == "dataset"
assert hub.upload_file(path_or_fileobj="notes.txt", path_in_repo="notes.txt", repo_id=repo).oid
api = hub.HfApi(endpoint=SERVER)
assert api.upload_folder(folder_path=".", repo_id=repo, run_as_future=True).result().commit_url
api.create_commit(repo, [hub.CommitOperationDelete("old.txt")], commit_message="Tidy up")
api.create_tag(repo, tag="v1")
api.super_squash_history(repo)
hub.delete_file("notes.txt", repo)
hub.delete_repo(repo)
assert Path(hub.hf_hub_download("me/base", "weights.txt")).read_text() == "weights"
"""
LIGHTNING = """
from lightning.pytorch import loggers

for make in (
    lambda: loggers.MLFlowLogger("cats", tracking_uri=SERVER),
    lambda: loggers.WandbLogger(project="cats", mode="online"),
    lambda: loggers.CometLogger(project="cats", online=True),
):
    logger = make()
    logger.log_hyperparams({"lr": 0.1})
    logger.log_metrics({"loss": 1.0}, step=1)
    logger.finalize("success")
"""
TRAINER = """
from transformers import BertConfig, BertForMaskedLM, Trainer, TrainingArguments

os.environ.update(MLFLOW_TRACKING_URI=SERVER, WANDB_LOG_MODEL="checkpoint")
model = BertForMaskedLM(BertConfig(vocab_size=8, hidden_size=12, num_hidden_layers=1, intermediate_size=8))
model.push_to_hub("cats")
arguments = TrainingArguments(
    "out",
    max_steps=2,
    logging_steps=1,
    save_steps=1,
    push_to_hub=True,
    report_to=["wandb", "mlflow", "comet_ml"],
    use_cpu=True,
)
trainer = Trainer(model, arguments, train_dataset=[{"input_ids": [1, 2], "labels": [1, 2]}] * 16)
trainer.train()
trainer.push_to_hub()
"""


class Handler(BaseHTTPRequestHandler):
    """Answers the Hub's reads. Any other request is noted as one that a recording must not make."""

    def answer(self):
        status, body, headers = 200, b"{}", {}
        is_read = self.command in ("GET", "HEAD")
        if is_read and self.path == "/api/whoami-v2":
            body = json.dumps({"name": "me"}).encode()
        elif is_read and self.path == "/me/base/resolve/main/weights.txt":
            body, headers = b"weights", {"ETag": '"1"', "X-Repo-Commit": "1" * 40}
        elif is_read and "/resolve/" in self.path:
            status, headers = 404, {"X-Error-Code": "RepoNotFound"}
        else:
            self.server.unwanted.append(f"{self.command} {self.path}")
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path_factory):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.unwanted = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address, home = f"http://127.0.0.1:{server.server_port}", tmp_path_factory.mktemp("home")
    # The accounts and settings of whoever runs the tests must play no part.
    for name in list(os.environ):
        if name.startswith(("WANDB_", "MLFLOW_", "COMET_", "HF_", "XDG_")):
            monkeypatch.delenv(name)
    variables = {
        "SERVER": address,
        "HOME": home,
        "TMPDIR": home,
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
        "WANDB_BASE_URL": address,
        "WANDB_API_KEY": "0" * 40,
        "WANDB_ERROR_REPORTING": "false",
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "COMET_URL_OVERRIDE": f"{address}/clientlib/",
        "COMET_API_KEY": "key",
        "COMET_ERROR_TRACKING_ENABLE": "false",
        # Otherwise Comet asks the metadata addresses of cloud providers where it is running.
        "COMET_AUTO_LOG_ENV_DETAILS": "false",
        "HF_ENDPOINT": address,
        "HF_TOKEN": "token",
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    yield server
    server.shutdown()
    server.server_close()


def run_until_a_request(server):
    Path("alone").mkdir()
    script = psutil.Popen([sys.executable, "../script.py"], cwd="alone", stdin=subprocess.DEVNULL)
    deadline = time.monotonic() + 120
    while not server.unwanted and script.poll() is None and time.monotonic() < deadline:
        time.sleep(0.05)
    # W&B sends from a process of its own, which would go on trying.
    with contextlib.suppress(psutil.NoSuchProcess):
        for process in [script, *script.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
    script.wait()


CASES = {
    "wandb": WANDB,
    "wandb-sweep": WANDB_SWEEP,
    "mlflow": MLFLOW,
    "mlflow-artifacts": MLFLOW_ARTIFACTS,
    "comet": COMET,
    "hub": HUB,
    "lightning": LIGHTNING,
    "trainer": TRAINER,
}


@pytest.mark.parametrize("case", CASES)
def test_a_recording_sends_nothing_and_the_script_runs_on(case, server):
    Path("script.py").write_text(START + CASES[case] + TRAIN)
    output = loaderlab("record", "--steps", "12", "--", sys.executable, "script.py")
    assert "All calls returned." in output
    assert server.unwanted == []

    # The silence proves something only if the script reaches the server when it runs alone.
    run_until_a_request(server)
    assert server.unwanted
