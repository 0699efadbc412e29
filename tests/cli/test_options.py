import inspect
from collections.abc import Mapping
from dataclasses import field, fields, make_dataclass

import click
import pytest
from click.testing import CliRunner

import netid
from netid.cli import program
from netid.cli.options import setting_option
from netid.network.settings import Settings


@pytest.mark.parametrize(("function", "command"), [("infer", "infer"), ("identify", "node")])
def test_functions_and_commands_take_every_setting_of_their_scope(function, command):
    parameters = inspect.signature(getattr(netid, function)).parameters
    options = {option.name for option in program.commands[command].params}
    for setting in fields(Settings):
        wanted = setting.metadata["scope"] in (None, function)
        assert (setting.name in parameters) == (setting.name in options) == wanted, setting.name
        assert not wanted or parameters[setting.name].default == setting.default


@pytest.mark.parametrize(
    ("annotation", "typed", "value"),
    [
        (bool, ["--new-one"], True),
        (bool, [], None),
        (int | None, ["--new-one", "3"], 3),
        (float | str | None, ["--new-one", "0.5"], 0.5),
        (float | str | None, ["--new-one", "validate"], "validate"),
        (
            Mapping[str, str] | None,
            ["--new-one", "a=b=log", "--new-one", "t*=diff"],
            {"a=b": "log", "t*": "diff"},
        ),
        (Mapping[str, str] | None, [], None),
        (Mapping[str, str] | None, ["--new-one", "log"], "refused"),
    ],
)
def test_an_annotation_says_how_an_option_is_typed(annotation, typed, value):
    new = field(default=None, metadata={"help": "", "metavar": "X"})
    (setting,) = fields(make_dataclass("More", [("new_one", annotation, new)]))
    command = click.Command("run", params=[setting_option(setting)], callback=lambda new_one: new_one)
    result = CliRunner().invoke(command, typed, standalone_mode=False)
    assert ("refused" if isinstance(result.exception, click.BadParameter) else result.return_value) == value
