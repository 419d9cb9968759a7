import pickle
import subprocess
import sys

import pytest

import outwit
from outwit.core.loading.writing import as_text
from tests import toys

CURVE = """
import attrs, numpy

@attrs.frozen
class Steps(outwit.Curve):
    shape = "steps"
    count: int = 4
    def __call__(self, raw):
        return numpy.floor(raw * self.count) / self.count

@outwit.hookimpl
def outwit_curves():
    return [Steps]
"""


def scorer_plugin(name="distance", body="return 1 / 0"):
    return f'''
class Mine(outwit.Scorer):
    """Theirs."""
    name = "{name}"
    domain = "cover"
    def score(self, context, candidates):
        {body}

@outwit.hookimpl
def outwit_scorers():
    return [Mine]

@outwit.hookimpl
def outwit_pipelines():
    return {{"cover/" + __name__: {{"domain": "cover", "scorers": ["{name}"]}}}}
'''


def module_of(toolkit, source=None, **keys):
    pipeline = toolkit.pipeline(source, **keys)
    return type(next(e for e in pipeline.scorers if e.id == "distance").component).__module__


def test_built_ins_come_from_entry_points_in_order(toolkit):
    names = [plugin.name for plugin in toolkit.plugins if plugin.package == "outwit"]
    assert names == sorted(names)
    assert {"cover", "cover_providers", "cover_scorers"} <= set(names)
    assert [plugin.error for plugin in toolkit.plugins] == [None] * len(toolkit.plugins)
    assert outwit.Toolkit(disable=["outwit"]).offered("scorers") == []


def test_every_public_name_exists_and_the_command_starts_without_numpy():
    assert all(getattr(outwit, name) is not None for name in outwit.__all__)
    code = "import outwit.cli, sys; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_loading_imports_nothing_heavy():
    code = "import outwit, sys; outwit.Toolkit().pipeline('cover/default'); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "outwit.scorers.cover" in modules.stdout.split()
    assert not {"numba", "matplotlib", "networkx", "click"} & set(modules.stdout.split())


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_module", "ModuleNotFoundError"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("", "implements no hook"),
        ("def outwit_scorers(): return []", "lacks the decorator"),
        ("@outwit.hookimpl\ndef outwit_scorer(): return []", "did you mean 'outwit_scorers'?"),
        ("@outwit.hookimpl\ndef outwit_scorers(extra): return []", "extra"),
        ("@outwit.hookimpl\ndef outwit_scorers(): return 1 / 0", "ZeroDivisionError"),
        ("@outwit.hookimpl\ndef outwit_scorers(): pass", "returned None, not a list"),
        ("@outwit.hookimpl\ndef outwit_scorers(): return [int]", "not a subclass of outwit.Scorer"),
        ("@outwit.hookimpl\ndef outwit_domains(): return [3]", "not a Domain"),
        ("@outwit.hookimpl\ndef outwit_card_sets(pool): return []", "takes the argument 'pool'"),
        ("@outwit.hookimpl\ndef outwit_curves(): return [int]", "not a subclass of outwit.Curve"),
        (CURVE.replace('shape = "steps"', ""), "needs a class attribute shape"),
        *(
            (f"@outwit.hookimpl({mark}=True)\ndef outwit_scorers(): return (yield)", reason)
            for mark in ("wrapper", "hookwrapper")
            for reason in [f"marked {mark}=True, which outwit does not support"]
        ),
        (scorer_plugin("extra").replace("def score", "def scor"), "Mine lacks score()"),
        (scorer_plugin("extra").replace('name = "extra"', ""), "needs a class attribute name"),
        (scorer_plugin("extra").replace('"""Theirs."""', "far: int = 1"), "needs @attrs.frozen"),
        (scorer_plugin("extra") + "@outwit.hookimpl\ndef outwit_hint(): pass", "unknown hook"),
    ],
)
def test_a_broken_plugin_is_recorded_and_harms_no_other(install, source, message):
    install("mods", broken=source, sound=scorer_plugin("sound"))
    toolkit = outwit.Toolkit()
    errors = {plugin.name: plugin.error for plugin in toolkit.plugins if plugin.error}
    assert list(errors) == ["broken"]
    assert message in errors["broken"]
    assert toolkit.pipeline("cover/standard", scorers=["sound"]).scorers[-1].id == "sound"
    with pytest.raises(outwit.InputError, match="plugin 'broken' of mods failed to load"):
        toolkit.pipeline("cover/standard", scorers=["extra"])


def test_a_family_can_be_left_out():
    with pytest.raises(outwit.InputError, match="plugin 'cover_scorers' of outwit is disabled"):
        outwit.Toolkit(disable=["cover_scorers"]).pipeline("cover/standard")
    with pytest.raises(outwit.InputError, match="did you mean 'cover_scorers'"):
        outwit.Toolkit(disable=["cover_scorer"])


def test_a_bare_name_is_a_presets_own_and_elsewhere_a_third_partys(install):
    install("my-mod", cover_scorers=scorer_plugin())
    toolkit = outwit.Toolkit()
    assert module_of(toolkit, "cover/standard").startswith("outwit.scorers")
    assert module_of(toolkit, domain="cover", scorers=["distance"]) == "my_mod_cover_scorers"
    assert module_of(toolkit, domain="cover", scorers=["outwit:distance"]).startswith("outwit.")


def test_between_two_third_parties_a_bare_name_is_an_error(install):
    install("alpha", mod=scorer_plugin())
    install("Beta_Pack", mod=scorer_plugin())
    toolkit = outwit.Toolkit()
    with pytest.raises(outwit.InputError, match="write alpha:distance or beta-pack:distance"):
        module_of(toolkit, domain="cover", scorers=["distance"])
    assert module_of(toolkit, domain="cover", scorers=["beta_pack:distance"]) == "Beta_Pack_mod"
    assert module_of(toolkit, "cover/alpha_mod") == "alpha_mod"


def test_a_fault_names_the_package(install):
    install("faulty-pack", mod=scorer_plugin("oops"))
    toolkit = outwit.Toolkit()
    pipeline = toolkit.pipeline("cover/default", scorers=["oops"])
    with pytest.raises(outwit.ComponentError, match="scorer 'oops' of faulty-pack raised") as error:
        pipeline.run(toolkit.scenario(pipeline))
    assert isinstance(error.value.__cause__, ZeroDivisionError)


def test_a_domain_may_declare_a_hook_that_an_earlier_plugin_implements(install):
    install("aardvark", decks="@outwit.hookimpl\ndef outwit_decks(): return ['red']")
    source = """
    class Hooks:
        @outwit.hookspec
        def outwit_decks(self): ...
    class Game(outwit.Domain):
        name, hooks = "game", Hooks
    @outwit.hookimpl
    def outwit_domains(): return [Game]
    """
    install("zebra", game=source)
    assert outwit.Toolkit().offered("decks") == ["red"]


def test_tryfirst_and_trylast_order_the_calls_and_the_results():
    called = []

    class Hooks:
        @outwit.hookspec
        def outwit_decks(self): ...

    class Game(outwit.Domain):
        name, hooks = "game", Hooks

        @outwit.hookimpl(trylast=True)
        def outwit_domains(self):
            return [self]

    def plugin(name, **marks):
        hook = outwit.hookimpl(**marks)(lambda self: called.append(name) or [name])
        return type(name, (), {"outwit_decks": hook})

    plugins = [plugin("last", trylast=True), plugin("plain"), plugin("first", tryfirst=True), Game]
    offered = outwit.Toolkit(plugins, ["outwit"]).offered("decks")
    assert offered == called == ["first", "plain", "last"]


def test_a_toolkit_never_asks_for_commands(install):
    install("mods", tools="@outwit.hookimpl\ndef outwit_commands(): return 1 / 0")
    assert [each.error for each in outwit.Toolkit(disable=["outwit"]).plugins if each.error] == []


def test_a_plugins_curve_is_used_and_written_by_its_name(install, tmp_path):
    def scored(curve):
        toolkit = outwit.Toolkit([toys], ["outwit"])
        pipeline = toolkit.pipeline("numbers/big", scorers=[{"use": "tenths", "curve": curve}])
        (tmp_path / "copy.toml").write_text(as_text(pipeline.to_table()))
        assert toolkit.pipeline(tmp_path / "copy.toml").scorers == pipeline.scorers
        return dict(toys.ranking(pipeline))

    install("stairs", mod=CURVE)
    assert scored({"shape": "steps", "count": 5}) == {0: 0, 1: 0, 2: 0.2, 3: 0.2, 4: 0.4}
    install("shadow", mod=CURVE.replace('"steps"', '"inverse"'))
    assert (scored("inverse")[4], scored("outwit:inverse")[4]) == (0.25, 0.6)


def test_builtins_leaves_out_outwits_other_plugins_but_no_third_partys(install):
    install("mine", things="@outwit.hookimpl\ndef outwit_scorers(): return []")
    toolkit = pickle.loads(pickle.dumps(outwit.Toolkit(builtins=["memory"])))
    assert {(each.package, each.name) for each in toolkit.plugins} >= {("mine", "things")}
    assert [each.name for each in toolkit.plugins if each.package == "outwit"] == ["memory"]
    with pytest.raises(outwit.InputError, match="builtins: unknown plugin 'memry'; did you mean"):
        outwit.Toolkit(builtins=["memry"])


def test_a_plugins_reporter_replaces_the_inspector_which_serves_any_toolkit(tmp_path):
    class Plain(outwit.Reporter):
        def page(self, pipeline, decision, shown_by, command):
            return f"{pipeline.name} in {shown_by.name}"

        @outwit.hookimpl
        def outwit_reporters(self):
            return [self]

    def report(toolkit):
        pipeline = toolkit.pipeline("memory/hard")
        pipeline.run(toolkit.scenario(pipeline)).report(tmp_path / "page.html")
        return (tmp_path / "page.html").read_text("utf-8")

    assert report(outwit.Toolkit([Plain()])) == "memory/hard in memory"
    assert "<script" in report(outwit.Toolkit(builtins=["memory", "memory_actions"]))


def test_a_name_of_another_kind_is_said_to_be_so(toolkit):
    with pytest.raises(outwit.InputError, match="'cover/soldier' is one of the behaviours"):
        toolkit.pipeline("cover/soldier")
    with pytest.raises(outwit.InputError, match="'ring' is one of the providers"):
        toolkit.pipeline("cover/standard", scorers=["ring"])
