from unittest.mock import create_autospec

import huggingface_hub as hub

from workbench.hosting import base_models


def test_only_what_the_cache_lacks_is_fetched_and_a_failure_stops_nothing(monkeypatch):
    _, *missing = models = base_models.revisions()

    def cached(name, file, revision):
        return "a path" if (name, revision) == models[0] or file == "config.json" else None

    download = create_autospec(hub.snapshot_download, side_effect=OSError("offline"))
    monkeypatch.setattr(hub, "try_to_load_from_cache", cached)
    monkeypatch.setattr(hub, "snapshot_download", download)
    base_models.fetch_missing()
    assert [(*call.args, call.kwargs["revision"]) for call in download.mock_calls] == missing != []
