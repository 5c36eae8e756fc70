"""A cross-encoder small enough to train and export in a moment, and a hub that serves files."""

import hashlib
from contextlib import contextmanager
from urllib.parse import unquote

from groundwire.models.hub import copy_companions, weights_folder
from tests.standins.server import Response, serving

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
COMMIT = "0" * 40


def save_tiny_model(folder, kind="BertForSequenceClassification", labels=1):
    """Random weights under the default reranker's tokenizer."""
    import torch
    import transformers

    from groundwire.models.export import quiet_transformers

    copy_companions(weights_folder(DEFAULT_RERANKER), folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(
        num_hidden_layers=1, num_labels=labels, initializer_range=0.3, **sizes
    )
    with quiet_transformers():
        getattr(transformers, kind)(config).save_pretrained(folder)
    return folder


class Hub:
    """`files` are those of any repository. `send` may tamper with a file's body."""

    def __init__(self, files):
        self.files = files
        self.requests = []
        self.send = lambda name, content: content

    def respond(self, request):
        self.requests.append(request)
        if request.path.startswith("/api/models/") and self.files:
            siblings = [{"rfilename": name} for name in self.files]
            return Response({"id": "some/model", "sha": COMMIT, "siblings": siblings})
        name = unquote(request.path.partition("/resolve/")[2].partition("/")[2])
        if name not in self.files:
            return Response({"error": "Not found"}, 404, {"X-Error-Code": "RepoNotFound"})
        content = self.files[name]
        headers = {
            "X-Repo-Commit": COMMIT,
            "ETag": f'"{hashlib.sha1(content).hexdigest()}"',
            "X-Linked-Size": str(len(content)),
        }
        body = b"" if request.method == "HEAD" else self.send(name, content)
        return Response(body, headers=headers)


@contextmanager
def hub_server(files, monkeypatch, folder):
    """Points the hub's client here, with its downloads and the prepared models under `folder`."""
    from huggingface_hub import constants, hf_api

    from groundwire.models import hub
    from tests.standins.server import _Handler

    stand_in = Hub(files)
    monkeypatch.setattr(_Handler, "do_HEAD", _Handler.do_GET, raising=False)
    with serving(stand_in.respond) as address:
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder / "downloads"))
        monkeypatch.setattr(hf_api.api, "endpoint", address)
        monkeypatch.setattr(hub, "models_folder", lambda: folder / "models")
        yield stand_in
