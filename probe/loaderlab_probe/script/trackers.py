"""Keeps a run that will be thrown away out of experiment trackers and off the Hugging Face Hub.
Variables do what they can. Patches cover libraries that have none, and scripts that overrule them."""

from __future__ import annotations

import functools
import importlib
import os
from pathlib import Path
from typing import Any, Callable

# The Hub's methods that change something begin with one of these words.
_HUB_WRITES = (
    "create upload preupload delete permanently update move duplicate copy batch add set merge super "
    "comment rename change edit hide request restart pause resume enable disable"
)
# These are the repositories that the script believes it has created.
_created: set[str] = set()


def environment(scratch: str) -> dict[str, str]:
    # The Trainer of transformers rejects WANDB_DISABLED and COMET_MODE=DISABLED, so they are not used.
    return {
        "WANDB_MODE": "disabled",
        "WANDB_ERROR_REPORTING": "false",
        "COMET_AUTO_LOG_DISABLE": "true",
        # Comet's import hook would otherwise take `import torch` away from the probe's.
        "COMET_DISABLE_AUTO_LOGGING": "1",
        "COMET_ERROR_TRACKING_ENABLE": "false",
        "LOADERLAB_MLFLOW_STORE": os.path.join(scratch, "mlflow"),
        "MLFLOW_ALLOW_FILE_STORE": "true",
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "NEPTUNE_MODE": "offline",
        "CLEARML_OFFLINE_MODE": "1",
    }


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass


def _wandb(wandb: Any) -> None:
    real_init = wandb.init

    @functools.wraps(real_init)
    def init(*args: Any, **kwargs: Any) -> Any:
        run = real_init(*args, **{**kwargs, "mode": "disabled"})
        # Scripts save checkpoints in this folder, which a disabled run does not make.
        os.makedirs(run.dir, exist_ok=True)
        return run

    def refuse(*args: Any, **kwargs: Any) -> None:
        # Only the server can hand out a trial's settings, and it counts the trial as used.
        raise RuntimeError("loaderlab would spoil this W&B sweep. Record one trial, or pass --keep-writes.")

    wandb.init = init
    wandb.login = lambda *args, **kwargs: True
    wandb.sweep = wandb.agent = refuse


def _comet(comet: Any) -> None:
    # An argument such as `disabled=None` overrules the variable.
    comet.Experiment.disabled = property(lambda _: True, _nothing)
    # A disabled experiment ignores everything else that is logged, but raises an error for an artifact.
    comet.Experiment.log_artifact = _nothing


def _comet_status(module: Any) -> None:
    # Resuming asks the server even when disabled. This gives the answer that the script expects.
    module.check_experiment_already_exists = lambda parameters: parameters.is_get()


def _mlflow_store(folder: str) -> Any:
    """Returns an empty store that makes up whichever experiment or run the script knows from its server."""
    files: Any = importlib.import_module("mlflow.store.tracking.file_store")

    class Store(files.FileStore):
        _validate_experiment_does_not_exist = _nothing

        def get_experiment_by_name(self, name: str) -> Any:
            return super().get_experiment_by_name(name) or self.get_experiment(self.create_experiment(name))

        def get_experiment(self, experiment_id: Any) -> Any:
            if experiment_id is not None and not self._has_experiment(str(experiment_id)):
                self._create_experiment_with_id(str(experiment_id), str(experiment_id), None, None)
            return super().get_experiment(experiment_id)

        def _find_run_root(self, run_id: str, *args: Any, **kwargs: Any) -> Any:
            if super()._find_run_root(run_id, *args, **kwargs)[1] is None:
                # A store picks the ID of a new run itself, so the run is renamed afterwards.
                experiment = importlib.import_module("mlflow.tracking.fluent")._get_experiment_id()
                new = self.create_run(experiment, "", 0, [], None).info
                parent = Path(folder, new.experiment_id)
                meta = (parent / new.run_id).rename(parent / run_id) / "meta.yaml"
                meta.write_text(meta.read_text().replace(new.run_id, run_id))
            return super()._find_run_root(run_id, *args, **kwargs)

    return Store(folder)


def _mlflow_stores(module: Any) -> None:
    # MLflow has no off switch, but every client gets its store here, however it was given the address.
    real_builder, folder = module.StoreRegistry.get_store_builder, os.environ["LOADERLAB_MLFLOW_STORE"]

    def get_store_builder(self: Any, store_uri: str) -> Any:
        is_remote = ":" in store_uri or store_uri in ("databricks", "databricks-uc", "uc")
        if is_remote and not store_uri.startswith(("file:", "sqlite:")):
            if self.group_name == "mlflow.tracking_store":
                return lambda **_: _mlflow_store(folder)
            if self.group_name == "mlflow.model_registry_store":
                models = importlib.import_module("mlflow.store.model_registry.file_store")
                return lambda **_: models.FileStore(folder + "-models")
        return real_builder(self, store_uri)

    module.StoreRegistry.get_store_builder = get_store_builder


def _mlflow_artifacts(module: Any) -> None:
    # Even an experiment in a local store can keep its artifacts in a bucket or on a server.
    real_get = module.ArtifactRepositoryRegistry.get_artifact_repository

    def get(*args: Any, **kwargs: Any) -> Any:
        found = real_get(*args, **kwargs)
        if not isinstance(found, module.LocalArtifactRepository):
            found.log_artifact = found.log_artifacts = found.delete_artifacts = _nothing
        return found

    module.ArtifactRepositoryRegistry.get_artifact_repository = get


def _hub(module: Any) -> None:
    def url(api: Any, endpoint: str, repo_id: str, options: dict[str, Any]) -> str:
        kind = options.get("repo_type") or "model"
        name = repo_id if "/" in repo_id else api.get_full_repo_name(repo_id, token=options.get("token"))
        return f"{endpoint}/{name}" if kind == "model" else f"{endpoint}/{kind}s/{name}"

    def create_repo(api: Any, repo_id: str, **options: Any) -> Any:
        repo = module.RepoUrl(url(api, api.endpoint, repo_id, options), endpoint=api.endpoint)
        _created.add(repo.repo_id)
        return repo

    def commit(api: Any, repo_id: str, *args: Any, **options: Any) -> Any:
        # CommitInfo parses the address, and older versions accept only the default endpoint in it.
        oid = "0" * 40
        address = f"{url(api, module.api.endpoint, repo_id, options)}/commit/{oid}"
        info = module.CommitInfo(commit_url=address, commit_message="", commit_description="", oid=oid)
        return api.run_as_future(lambda: info) if options.get("run_as_future") else info

    answers = dict(create_repo=create_repo, create_commit=commit, upload_file=commit, upload_folder=commit)
    for name in list(vars(module.HfApi)):
        if name.split("_")[0] in _HUB_WRITES.split():
            setattr(module.HfApi, name, answers.get(name, _nothing))
            # The module's functions are methods that it has already taken from one instance.
            setattr(module, name, getattr(module.api, name))


def _hub_errors(module: Any) -> None:
    # `push_to_hub` looks for a model card in the new repository, and copes only if just the file is missing.
    real_raise = module.hf_raise_for_status

    def hf_raise_for_status(response: Any, *args: Any, **kwargs: Any) -> None:
        if response.status_code == 404 and any(f"/{repo}/resolve/" in str(response.url) for repo in _created):
            response.headers["X-Error-Code"] = "EntryNotFound"
        real_raise(response, *args, **kwargs)

    module.hf_raise_for_status = hf_raise_for_status


PATCHES: dict[str, Callable[[Any], None]] = {
    "wandb": _wandb,
    "comet_ml": _comet,
    "comet_ml.comet_start.experiment_status": _comet_status,
    "mlflow.tracking.registry": _mlflow_stores,
    "mlflow.store.artifact.artifact_repository_registry": _mlflow_artifacts,
    "huggingface_hub.hf_api": _hub,
    "huggingface_hub.utils._http": _hub_errors,
}
