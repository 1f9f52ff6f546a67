import subprocess
import sys
import traceback

import pytest

from workbench.errors import WorkbenchError
from workbench.models.language.configuration import read_configuration

SECRET = "hunter2"


def test_openai_variables_choose_nothing(scripted, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", scripted().url)
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    assert read_configuration() is None


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"model": ""}, "WORKBENCH_LLM must name"),
        ({"model": "http://me:{secret}@{host}", "url": ""}, "address goes in WORKBENCH_LLM_URL"),
        ({"url": "{host}/v1"}, "WORKBENCH_LLM_URL must look like"),
        ({"url": "http://{host}/v1?key={secret}"}, "no query"),
        ({"url": "http://me:{secret}/x@{host}/v1"}, "percent-encoded"),
        ({"url": "http://me:12/{secret}@{host}/v1"}, "percent-encoded"),
        ({"url": "http://me:{secret}@{host}/v1", "key": "k"}, "not both"),
        ({"key": "{secret}\nmore"}, "WORKBENCH_LLM_KEY holds a line break"),
        ({"timeout": "{secret}"}, "WORKBENCH_LLM_TIMEOUT must be a number from 0.1 to 3600"),
        ({"timeout": "nan"}, "WORKBENCH_LLM_TIMEOUT must be"),
        ({"concurrency": "0"}, "WORKBENCH_LLM_CONCURRENCY must be a whole number from 1 to 256"),
    ],
)
def test_a_bad_variable_is_named_but_not_repeated(choose, scripted, variables, cause):
    server = scripted()
    host = f"127.0.0.1:{server.server_port}"
    given = {name: value.format(secret=SECRET, host=host) for name, value in variables.items()}
    with pytest.raises(WorkbenchError, match=cause) as raised:
        choose(**{"url": server.url} | given)
    assert SECRET not in "".join(traceback.format_exception(raised.value))


def test_only_the_chosen_generator_is_imported(scripted, monkeypatch):
    monkeypatch.setenv("WORKBENCH_LLM", "chat-model")
    monkeypatch.setenv("WORKBENCH_LLM_URL", scripted().url)
    program = """
import sys
from workbench.models.language.choice import load_generator
assert "openai" not in sys.modules
print(load_generator().description, *{"torch", "transformers", "onnxruntime"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "chat-model\n"
